#include "viewer/subject.h"

#include <algorithm>

namespace scenecast::viewer {

std::optional<double> SubjectDepth(const Still& still) {
  const size_t middle = size_t{still.info.height / 2} * still.info.width + still.info.width / 2;
  if (middle < still.depth.size() && still.depth[middle] > 0) return still.depth[middle];
  std::vector<float> hits = still.depth;
  std::erase(hits, 0.0F);
  if (hits.empty()) return std::nullopt;
  std::ranges::sort(hits);
  return hits[hits.size() / 2];
}

}  // namespace scenecast::viewer
