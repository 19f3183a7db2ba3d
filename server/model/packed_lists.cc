#include "server/model/packed_lists.h"

#include <fmt/core.h>

namespace scenecast::scene {

absl::Status CheckCoverage(std::span<const PackedList> lists, size_t count, const char* things) {
  for (const PackedList& list : lists) {
    if (list.numbers == 0 || static_cast<size_t>(list.numbers) == count * list.stride) continue;
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, list.name,
        fmt::format("has {} numbers; it must have {}, which is {} for each of {} {}", list.numbers,
                    count * list.stride, list.stride, count, things));
  }
  return absl::OkStatus();
}

absl::Status ZeroRotation(int index) {
  return wire::FieldError(v1::REASON_INVALID_VALUE, fmt::format("rotations[{}]", index),
                          "starts a zero quaternion; it must have a length, as (0, 0, 0, 1) does");
}

}  // namespace scenecast::scene
