// Numbers sorted into groups, such as the children of each part of a model.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace scenecast::assets {

class GroupedIndices {
 public:
  GroupedIndices() = default;
  // Puts each number from `first` up to `end` in the group that `group_of` gives, in order.
  template <typename GroupOf>
  GroupedIndices(size_t groups, size_t first, size_t end, const GroupOf& group_of)
      : starts_(groups + 1), members_(end - first) {
    for (size_t i = first; i < end; ++i) ++starts_[group_of(i)];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (size_t i = end; i-- > first;) members_[--starts_[group_of(i)]] = i;
  }

  std::span<const uint32_t> operator[](size_t group) const {
    return std::span(members_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }

 private:
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> members_;
};

}  // namespace scenecast::assets
