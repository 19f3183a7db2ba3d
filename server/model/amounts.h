// The things of which a scene may have only so many, and how many it has.
#pragma once

#include <cstdint>
#include <utility>

#include <absl/container/inlined_vector.h>

#include "server/base/limits/limits.h"

namespace scenecast::scene {

// One kind of such thing. The component that brings it defines it, as an inline constant.
struct Quantity {
  LimitField limit;
  // As for CheckLimit.
  const char* what;
  // Of the server's memory: for each, and once for a scene that has any.
  uint64_t bytes_each = 0;
  uint64_t bytes_once = 0;
};

class Amounts {
 public:
  // Unsigned arithmetic wraps, so a negated amount subtracts.
  void Add(const Quantity& quantity, uint64_t amount) {
    for (auto& [known, sum] : entries_) {
      if (known != &quantity) continue;
      sum += amount;
      return;
    }
    if (amount != 0) entries_.emplace_back(&quantity, amount);
  }

  uint64_t Of(const Quantity& quantity) const {
    for (const auto& [known, sum] : entries_) {
      if (known == &quantity) return sum;
    }
    return 0;
  }

  const auto& entries() const { return entries_; }

 private:
  absl::InlinedVector<std::pair<const Quantity*, uint64_t>, 4> entries_;
};

}  // namespace scenecast::scene
