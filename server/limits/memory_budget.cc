#include "server/limits/memory_budget.h"

#include "wire/status_macros.h"

namespace scenecast {

absl::StatusOr<MemoryBudget::Lease> MemoryBudget::Reserve(uint64_t bytes) {
  uint64_t used = *used_;
  do {
    RETURN_IF_ERROR(CheckLimit(limits_, limit_, used + bytes, "bytes in use at once"));
  } while (!used_->compare_exchange_weak(used, used + bytes));
  return Lease(nullptr, [counter = used_, bytes](const void*) { *counter -= bytes; });
}

}  // namespace scenecast
