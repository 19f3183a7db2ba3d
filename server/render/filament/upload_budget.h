// The time that one attempt at a frame may spend on uploads.
#pragma once

#include <optional>

#include <absl/functional/function_ref.h>

#include "server/base/time/time_source.h"
#include "server/render/filament/engine.h"

namespace scenecast::render {

// Uploads go in steps of about this size, and ask their budget before each.
inline constexpr size_t kUploadStepBytes = 256 << 10;

class UploadBudget {
 public:
  // With no `slice` it is never spent. The time counts from the first question.
  UploadBudget(Engine& engine, std::optional<Seconds> slice) : engine_(engine), slice_(slice) {}

  // `left` is how many bytes the asker still has to upload. They count as backlog if the answer is
  // no.
  bool Allows(uint64_t left);

  // Calls `make`, which makes a texture or a buffer of `bytes`. False if that must wait for a later
  // attempt.
  bool Makes(uint64_t bytes, absl::FunctionRef<void()> make);

  // 0 if all that was asked for was allowed.
  uint64_t backlog() const { return backlog_; }

 private:
  Engine& engine_;
  const std::optional<Seconds> slice_{};
  const Instant made_ = SteadyNow();
  std::optional<Instant> deadline_;
  uint64_t checked_at_ = 0;
  uint64_t backlog_ = 0;
  bool spent_ = false;
};

}  // namespace scenecast::render
