#include "server/simulation/rest_pose.h"

#include <glm/gtc/matrix_transform.hpp>

#include "server/components/node/ancestor_chain.h"
#include "server/components/node/placement.h"

namespace scenecast::scene {
namespace {

RecordRef WithoutClock(RecordRef record) {
  if (record == nullptr || (record->glide == nullptr && record->playback == nullptr)) return record;
  return std::make_shared<const Record>(Record{record->components, EditHistory()});
}

}  // namespace

sim::Pose RestPoseOf(const Finder& find, const std::string& id) {
  return WorldPoseOf([&](const Key& key) { return WithoutClock(find(key)); }, id, 0);
}

glm::dmat4 RestMatrixBelow(const Finder& find, const std::string& id, const std::string& root) {
  glm::dmat4 matrix(1);
  for (std::string below = id; below != root;) {
    const RecordRef node = WithoutClock(find({Kind::kNode, below}));
    below = node->core<Placement>().parent();
    matrix = PlaceIn(WithoutClock(find({Kind::kNode, below})).get(), *node, 0).matrix * matrix;
  }
  return glm::scale(glm::dmat4(1), RestPoseOf(find, root).scale) * matrix;
}

std::vector<std::string> AncestorsOf(const Finder& find, const std::string& id) {
  std::vector<std::string> ancestors;
  for (std::string above = id;
       !(above = find({Kind::kNode, above})->core<Placement>().parent()).empty();)
    ancestors.push_back(above);
  return ancestors;
}

}  // namespace scenecast::scene
