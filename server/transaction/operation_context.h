// Who makes a commit, and what its operations may ask about besides the records.
#pragma once

#include "server/model/checkpoint.h"
#include "server/model/services.h"
#include "server/transaction/connections.h"
#include "server/transaction/revision.h"

namespace scenecast::scene {

// What a commit does to its client's undo and redo stacks. It has the order of StoredUndoStep.
enum class UndoStep {
  kNone,
  kEdit,
  // An edit that asks to share the step of the one before.
  kMergedEdit,
  kUndo,
  kRedo,
  kSkipUndo,
  kSkipRedo
};

class UndoSource {
 public:
  virtual ~UndoSource() = default;

  // The commit that an undo, or a redo, would reverse. Null if there is none.
  virtual RevisionRef Top(uint64_t client, bool redo) const = 0;
  // Whether there is one, even if it is no longer kept.
  virtual bool CanSkip(uint64_t client, bool redo) const = 0;
  // Whether a recent revision is the client's own.
  virtual bool Made(uint64_t client, uint64_t revision) const = 0;
};

class CheckpointSource {
 public:
  virtual ~CheckpointSource() = default;

  // CHECKPOINT_NOT_FOUND, for the field that has `name`.
  virtual absl::StatusOr<CheckpointRef> Find(const char* field, const std::string& name) const = 0;
};

struct OperationContext {
  const Services& services;
  // 0 for the server, which no lock stops.
  uint64_t client = 0;
  Instant now;
  const Connections& connections;
  const UndoSource& undo;
  const CheckpointSource& checkpoints;
  // What its `restore_revision` names. Null if it has none.
  CheckpointRef past{};
};

}  // namespace scenecast::scene
