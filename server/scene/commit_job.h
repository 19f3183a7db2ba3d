// One commit on its way through a Scene. Only Scene's own files include this.
#pragma once

#include "server/scene/scene.h"
#include "server/scene/transaction.h"

namespace scenecast::scene {

// A commit that only the disk, or its being cancelled, can now fail.
struct Scene::Applied {
  std::vector<Altered> changes;
  bool edits = false;
  UndoStep undo_step = UndoStep::kNone;
  std::vector<double> steps{};
  ParticlePlan plan{};
  BodyPlan bodies{};
  Totals totals{};
  v1::CommitResponse response{};
  // It is simulated before it is stored, and undone if either step fails. It has a batch to itself.
  bool tentative = false;
  // RunSystems sets these.
  bool simulated = false;
  std::optional<TrailRecorder> trails{};

  // Whether the next commit can be worked out only once this one is published.
  bool EndsBatch() const {
    return tentative || !steps.empty() || plan.clears || !plan.nodes.empty() ||
           !plan.actions.empty() || !bodies.empty();
  }
};

struct Scene::Job {
  const v1::CommitRequest* request = nullptr;
  const CommitGuard* guard = nullptr;
  // Of its stream. The second says why the rest of its call's commits must wait to be sent again.
  uint64_t* failed_sequence = nullptr;
  absl::Status* abandoned = nullptr;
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
