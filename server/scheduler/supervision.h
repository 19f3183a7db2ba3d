// Decides which workers are paused, and which are killed.
#pragma once

#include "server/scheduler/worker.h"

namespace scenecast::scheduler {

// While others need the machine, each client has one long job running: the one that has run least.
// Returns the workers of the rest.
std::vector<Worker*> ChoosePaused(Workers& workers, Instant now);

struct KillDecision {
  enum class Blame {
    // Its jobs are tried again.
    kNobody,
    // They are too, but not without end.
    kAnyJob,
    // That one fails with the cause.
    kOldestJob,
  };

  absl::Status cause;
  Blame blame = Blame::kAnyJob;
};

// For one that hangs, that takes too long, or whose job nobody wants. `awaited` tells whether a
// job waits that needs a scene.
std::optional<KillDecision> Judge(const Worker& worker, const Limits& limits,
                                  const std::function<bool(const SceneRef&)>& awaited, Instant now);

// The one to kill when they take too much memory: an idle one, or else the largest. Null if none
// has anything to give back.
Worker* ChooseForMemory(Workers& workers);

}  // namespace scenecast::scheduler
