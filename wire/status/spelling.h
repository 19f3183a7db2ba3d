// Finds the valid name that a mistaken one was most likely meant to be.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace scenecast::wire {

class NearestName {
 public:
  explicit NearestName(std::string_view mistaken);
  void Consider(std::string_view valid);
  // Such as `; did you mean "red"?`. Empty if no name was considered.
  std::string Hint() const;

 private:
  std::string mistaken_;
  std::string best_;
  size_t best_distance_ = SIZE_MAX;
  // Comparing with every ID of a huge scene would make one error slow.
  size_t work_left_ = 60'000'000;
};

}  // namespace scenecast::wire
