#include "server/limits/memory_budget.h"

#include "wire/status_macros.h"

namespace scenecast {

absl::Status MemoryBudget::Take(uint64_t bytes) {
  uint64_t used = *used_;
  while (true) {
    absl::Status fits = CheckLimit(limits_, limit_, used + bytes, what_);
    if (fits.ok()) {
      if (used_->compare_exchange_weak(used, used + bytes)) return fits;
    } else if (reclaim_ && bytes <= limits_.*limit_ && reclaim_()) {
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

absl::StatusOr<MemoryBudget::Lease> MemoryBudget::Reserve(uint64_t bytes) {
  RETURN_IF_ERROR(Take(bytes));
  return Lease(nullptr, [counter = used_, bytes](const void*) { *counter -= bytes; });
}

}  // namespace scenecast
