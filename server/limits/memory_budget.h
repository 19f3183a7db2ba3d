// Counts the memory that one kind of thing holds, so that a request is refused before it is
// allocated.
#pragma once

#include <atomic>
#include <memory>

#include <absl/status/statusor.h>

#include "server/limits/limits.h"

namespace scenecast {

// Thread-safe. A lease may outlive its budget.
class MemoryBudget {
 public:
  // Gives its bytes back when the last copy goes.
  using Lease = std::shared_ptr<const void>;

  explicit MemoryBudget(const Limits& limits, LimitField limit = &Limits::max_asset_memory_bytes)
      : limits_(limits), limit_(limit) {}

  // LIMIT_EXCEEDED past the limit.
  absl::StatusOr<Lease> Reserve(uint64_t bytes);
  uint64_t used() const { return *used_; }

 private:
  const Limits& limits_;
  const LimitField limit_;
  std::shared_ptr<std::atomic<uint64_t>> used_ = std::make_shared<std::atomic<uint64_t>>(0);
};

}  // namespace scenecast
