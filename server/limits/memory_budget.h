// Counts the memory that one kind of thing holds, so that a request is refused before it is
// allocated.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include <absl/status/statusor.h>

#include "server/limits/limits.h"

namespace scenecast {

// Thread-safe. A lease may outlive its budget, but an account may not.
class MemoryBudget {
 public:
  // Gives its bytes back when the last copy goes.
  using Lease = std::shared_ptr<const void>;

  // A share that grows and shrinks. Not thread-safe. With no budget, all fits.
  class Account {
   public:
    explicit Account(MemoryBudget* budget) : budget_(budget) {}
    Account(const Account&) = delete;
    ~Account() { Force(0); }

    // Only growth can fail.
    absl::Status Resize(uint64_t bytes);
    // For what exists already.
    void Force(uint64_t bytes);
    uint64_t bytes() const { return bytes_; }

   private:
    MemoryBudget* const budget_;
    uint64_t bytes_ = 0;
  };

  // `what` is as for CheckLimit.
  explicit MemoryBudget(const Limits& limits, LimitField limit = &Limits::max_asset_memory_bytes,
                        const char* what = "bytes in use at once")
      : limits_(limits), limit_(limit), what_(what) {}

  // LIMIT_EXCEEDED past the limit.
  absl::StatusOr<Lease> Reserve(uint64_t bytes);
  uint64_t used() const { return *used_; }

  // Before anything is refused, `reclaim` is called for as long as it says that it freed something.
  // That is on the thread that asks. Set it before the budget is shared.
  void ReclaimWith(std::function<bool()> reclaim) { reclaim_ = std::move(reclaim); }
  // LIMIT_EXCEEDED if what was forced in leaves it past the limit.
  absl::Status Fit() { return Take(0); }

 private:
  absl::Status Take(uint64_t bytes);

  const Limits& limits_;
  const LimitField limit_;
  const char* const what_;
  std::function<bool()> reclaim_;
  std::shared_ptr<std::atomic<uint64_t>> used_ = std::make_shared<std::atomic<uint64_t>>(0);
};

}  // namespace scenecast
