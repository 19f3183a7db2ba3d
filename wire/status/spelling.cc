#include "wire/status/spelling.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include <absl/strings/ascii.h>

#include "wire/status/errors.h"

namespace scenecast::wire {
namespace {

// Insertions, deletions, changes and swaps of neighbours.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> old(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::string Lowered(std::string_view text) {
  return absl::AsciiStrToLower(std::string(text.substr(0, 256)));
}

}  // namespace

NearestName::NearestName(std::string_view mistaken) : mistaken_(Lowered(mistaken)) {}

void NearestName::Consider(std::string_view valid) {
  const size_t work = (mistaken_.size() + 8) * (valid.size() + 8);
  if (work > work_left_) return;
  work_left_ -= work;
  const std::string lowered = Lowered(valid);
  size_t distance = 2 * EditDistance(mistaken_, lowered);
  // "fov" for "fovDegrees" and "color" for "baseColor" are nearer than their letters say. The
  // first is even nearer than one slip, as to "fog".
  if (mistaken_.size() >= 3 && lowered.find(mistaken_) != std::string::npos) {
    distance = std::min<size_t>(distance, lowered.starts_with(mistaken_) ? 1 : 2);
  }
  const auto shorter = [&] {
    return std::pair(valid.size(), valid) < std::pair(best_.size(), std::string_view(best_));
  };
  if (distance < best_distance_ || (distance == best_distance_ && shorter())) {
    best_distance_ = distance;
    best_ = valid;
  }
}

std::string NearestName::Hint() const {
  return best_distance_ == SIZE_MAX ? "" : fmt::format("; did you mean {}?", Quoted(best_));
}

}  // namespace scenecast::wire
