// Checks for the lists of numbers that describe many things at once.
#pragma once

#include <span>

#include <google/protobuf/repeated_field.h>

#include "wire/status/errors.h"

namespace scenecast::scene {

struct PackedList {
  const char* name;
  int numbers;
  // How many numbers each thing has.
  int stride;
};

// INVALID_VALUE for the first list that is neither empty nor covers `count` of `things`.
absl::Status CheckCoverage(std::span<const PackedList> lists, size_t count, const char* things);

absl::Status ZeroRotation(int index);

// INVALID_VALUE, on the field "rotations", if any four numbers are a zero quaternion.
template <typename Number>
absl::Status CheckRotations(const google::protobuf::RepeatedField<Number>& numbers) {
  for (int i = 0; i + 3 < numbers.size(); i += 4) {
    if (numbers[i] == 0 && numbers[i + 1] == 0 && numbers[i + 2] == 0 && numbers[i + 3] == 0) {
      return ZeroRotation(i);
    }
  }
  return absl::OkStatus();
}

}  // namespace scenecast::scene
