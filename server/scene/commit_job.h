// One commit on its way through a Scene. Only Scene's own files include this.
#pragma once

#include "server/scene/scene.h"
#include "server/scene/transaction.h"

namespace scenecast::scene {

// For what was within the limits somewhere else, or at another time.
inline Limits HighestLimits() {
  Limits highest;
  for (const LimitInfo& limit : AllLimits()) highest.*limit.field = limit.ceiling;
  return highest;
}

// A commit that nothing but the disk can now fail.
struct Scene::Applied {
  std::vector<Altered> changes;
  bool edits = false;
  UndoStep undo_step = UndoStep::kNone;
  std::vector<double> steps{};
  ParticlePlan plan{};
  BodyPlan bodies{};
  Totals totals{};
  v1::CommitResponse response{};

  // Whether the next commit can be worked out only once this one is published.
  bool EndsBatch() const {
    return !steps.empty() || plan.clears || !plan.nodes.empty() || !plan.actions.empty() ||
           !bodies.empty();
  }
};

struct Scene::Job {
  const v1::CommitRequest* request = nullptr;
  const CommitGuard* guard = nullptr;
  // Of its stream.
  uint64_t* failed_sequence = nullptr;
  // Null for the server's own.
  std::shared_ptr<Connection> connection{};
  std::shared_ptr<void> pin{};
  absl::StatusOr<PreparedCommit> prepared = PreparedCommit();

  std::optional<Answer> answer{};
  // The answer is a first one, and so is to be remembered.
  bool tried = false;
  // It is within its caller's rate. One that is not must cost no sync.
  bool admitted = true;
  std::optional<Applied> applied{};
};

}  // namespace scenecast::scene
