// Counts the memory that one kind of thing holds, so that a request is refused before it is
// allocated.
#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include <absl/status/statusor.h>

#include "server/base/limits/limits.h"

namespace scenecast {

// Thread-safe. A lease may outlive its budget, but an account or a loan may not.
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

  // What a client's stream holds. One client may hold all that is free, but the last quarter of
  // that
  // is only borrowed: when another client needs it, the borrower's newest loans are taken back.
  class Loan {
   public:
    // It tells the stream to end. It runs on another's thread, and must not wait or use the budget.
    using Revoke = std::function<void(const absl::Status&)>;

    // It is empty at first, and belongs to the current call's client.
    Loan(MemoryBudget& budget, Revoke revoke);
    Loan(const Loan&) = delete;
    ~Loan();

    // Only growth can fail, unless it has been taken back.
    absl::Status Resize(uint64_t bytes);
    // Moves its bytes to a lease, which nobody can take back.
    absl::StatusOr<Lease> Keep();

   private:
    friend class MemoryBudget;

    MemoryBudget& budget_;
    const std::string client_;
    const Revoke revoke_;
    // The budget's mutex guards these.
    std::list<Loan*>::iterator entry_;
    uint64_t bytes_ = 0;
    absl::Status revoked_;
  };

  // `what` is as for CheckLimit.
  explicit MemoryBudget(const Limits& limits, LimitField limit = &Limits::max_asset_memory_bytes,
                        const char* what = "bytes in use at once")
      : limits_(limits), limit_(limit), what_(what) {}

  // LIMIT_EXCEEDED past the limit.
  absl::StatusOr<Lease> Reserve(uint64_t bytes);
  uint64_t used() const { return *used_; }

  // Before anything is refused or taken back, `reclaim` is called for as long as it says that it
  // freed something. That is on the thread that asks. Set it before the budget is shared.
  void ReclaimWith(std::function<bool()> reclaim) { reclaim_ = std::move(reclaim); }
  // LIMIT_EXCEEDED if what was forced in leaves it past the limit.
  absl::Status Fit() { return Take(0); }

 private:
  absl::Status Take(uint64_t bytes);
  // False, with nothing taken back, unless that makes room for `bytes`.
  bool RevokeLoans(uint64_t bytes);
  Lease LeaseOf(uint64_t bytes) const;

  const Limits& limits_;
  const LimitField limit_;
  const char* const what_;
  std::function<bool()> reclaim_;
  std::mutex loans_mutex_;
  // The newest first.
  std::list<Loan*> loans_;
  std::shared_ptr<std::atomic<uint64_t>> used_ = std::make_shared<std::atomic<uint64_t>>(0);
};

}  // namespace scenecast
