#include "server/base/limits/memory_budget.h"

#include <map>

#include "server/base/call/call_scope.h"
#include "wire/status/errors.h"
#include "wire/status/status_macros.h"

namespace scenecast {

absl::Status MemoryBudget::Take(uint64_t bytes) {
  uint64_t used = *used_;
  while (true) {
    absl::Status fits = CheckLimit(limits_, limit_, used + bytes, what_);
    if (fits.ok()) {
      if (used_->compare_exchange_weak(used, used + bytes)) return fits;
    } else if (bytes <= limits_.*limit_ && ((reclaim_ && reclaim_()) || RevokeLoans(bytes))) {
      used = *used_;
    } else {
      return fits;
    }
  }
}

absl::Status MemoryBudget::Account::Resize(uint64_t bytes) {
  if (budget_ != nullptr && bytes > bytes_) {
    RETURN_IF_ERROR(budget_->Take(bytes - bytes_));
    bytes_ = bytes;
  }
  Force(bytes);
  return absl::OkStatus();
}

void MemoryBudget::Account::Force(uint64_t bytes) {
  // It wraps, so this subtracts too.
  if (budget_ != nullptr) *budget_->used_ += bytes - bytes_;
  bytes_ = bytes;
}

MemoryBudget::Lease MemoryBudget::LeaseOf(uint64_t bytes) const {
  return {nullptr, [counter = used_, bytes](const void*) { *counter -= bytes; }};
}

absl::StatusOr<MemoryBudget::Lease> MemoryBudget::Reserve(uint64_t bytes) {
  RETURN_IF_ERROR(Take(bytes));
  return LeaseOf(bytes);
}

bool MemoryBudget::RevokeLoans(uint64_t bytes) {
  const std::lock_guard lock(loans_mutex_);
  const uint64_t limit = limits_.*limit_;
  uint64_t used = *used_;
  std::map<std::string, uint64_t> held;
  uint64_t pool = limit - std::min(used, limit);
  for (const Loan* loan : loans_) {
    held[loan->client_] += loan->bytes_;
    pool += loan->bytes_;
  }
  const auto borrows = [&](uint64_t amount) { return amount > pool - (pool + 3) / 4; };
  if (borrows(held[CurrentCall().client] + bytes)) return false;

  const absl::Status reason =
      wire::InContext("this client held over three quarters of a shared pool, and another needs it",
                      CheckLimit(limits_, limit_, used + bytes, what_));
  std::vector<Loan*> revoked;
  for (Loan* loan : loans_) {
    if (used + bytes <= limit || loan->bytes_ == 0 || !borrows(held[loan->client_])) continue;
    held[loan->client_] -= loan->bytes_;
    used -= loan->bytes_;
    revoked.push_back(loan);
  }
  if (used + bytes > limit) return false;
  for (Loan* loan : revoked) {
    *used_ -= std::exchange(loan->bytes_, 0);
    loan->revoke_(loan->revoked_ = reason);
  }
  return true;
}

MemoryBudget::Loan::Loan(MemoryBudget& budget, Revoke revoke)
    : budget_(budget), client_(CurrentCall().client), revoke_(std::move(revoke)) {
  const std::lock_guard lock(budget_.loans_mutex_);
  entry_ = budget_.loans_.insert(budget_.loans_.begin(), this);
}

MemoryBudget::Loan::~Loan() {
  const std::lock_guard lock(budget_.loans_mutex_);
  *budget_.used_ -= bytes_;
  budget_.loans_.erase(entry_);
}

absl::Status MemoryBudget::Loan::Resize(uint64_t bytes) {
  std::unique_lock lock(budget_.loans_mutex_);
  const uint64_t growth = bytes - std::min(bytes, bytes_);
  lock.unlock();
  if (growth > 0) RETURN_IF_ERROR(budget_.Take(growth));
  lock.lock();
  const uint64_t kept = revoked_.ok() ? bytes : 0;
  *budget_.used_ -= std::exchange(bytes_, kept) + growth - kept;
  return revoked_;
}

absl::StatusOr<MemoryBudget::Lease> MemoryBudget::Loan::Keep() {
  const std::lock_guard lock(budget_.loans_mutex_);
  RETURN_IF_ERROR(revoked_);
  return budget_.LeaseOf(std::exchange(bytes_, 0));
}

}  // namespace scenecast
