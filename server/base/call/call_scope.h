// The call that a thread is working for. Long loops deep in the server ask it whether to go on, and
// budgets ask it whose request they are serving.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include <absl/status/status.h>

#include "server/base/time/time_source.h"

namespace scenecast {

struct CallInfo {
  // As quotas know it. Empty for the server's own work.
  std::string client{};
  // Why the work should stop, or OK. Null if it cannot be cancelled. Any thread may call it.
  std::function<absl::Status()> cancelled{};
};

// Until it goes, its thread works for that call. Scopes nest, and only the innermost counts.
class CallScope {
 public:
  // `call` outlives it.
  explicit CallScope(const CallInfo& call);
  CallScope(const CallScope&) = delete;
  ~CallScope();

 private:
  friend const CallInfo& CurrentCall();
  friend absl::Status CheckCancelled();

  const CallInfo& call_;
  CallScope* const outer_;
  Instant next_check_;
  // The processor time of its thread when it last paid for that.
  std::optional<Seconds> used_;
  absl::Status cancelled_;
};

// The server's own work, which nothing cancels.
const CallInfo& NoCall();
const CallInfo& CurrentCall();

// Cheap enough for a loop, as it asks the call only now and then. So brief work is never cancelled.
// Once it has failed, it fails until the scope ends. Long work also waits here for its turn: all of
// one client's together gets half of the processors.
absl::Status CheckCancelled();

}  // namespace scenecast
