#include "server/render/filament/upload_budget.h"

namespace scenecast::render {
namespace {

constexpr uint64_t kFewestWarmedBytes = 4 << 20;

}  // namespace

bool UploadBudget::Allows(uint64_t left) {
  if (!slice_) return true;
  if (!deadline_) {
    // Working out a large scene's frame again for each short slice would be most of the cost.
    const Instant now = SteadyNow();
    deadline_ = After(now, std::max(*slice_, Seconds(now - made_)).count());
    checked_at_ = engine_.uploaded_bytes();
  }
  if (!spent_ && engine_.uploaded_bytes() - checked_at_ >= kUploadStepBytes) {
    // The driver does its share of the work on another thread.
    engine_.Drain();
    checked_at_ = engine_.uploaded_bytes();
    spent_ = SteadyNow() >= *deadline_;
  }
  if (spent_) backlog_ += left;
  return !spent_;
}

bool UploadBudget::Makes(uint64_t bytes, absl::FunctionRef<void()> make) {
  if (!slice_ || engine_.device().gpu || bytes < kFewestWarmedBytes) {
    if (!Allows(bytes)) return false;
    make();
    return true;
  }
  WarmMemory& memory = engine_.WarmMemoryOf(bytes);
  while (Allows(bytes + memory.cold())) {
    const bool ready = memory.cold() == 0;
    if (ready) {
      memory.Offer();
      make();
      engine_.Drain();
      memory.Withdraw();
      engine_.DropWarmMemory(bytes);
    } else {
      memory.Warm(kUploadStepBytes);
    }
    spent_ = SteadyNow() >= *deadline_;
    if (ready) return true;
  }
  return false;
}

}  // namespace scenecast::render
