// Applies a commit's operations to a transaction.
#pragma once

#include "scenecast/v1/commit.pb.h"
#include "server/transaction/operation_context.h"
#include "server/transaction/transaction.h"

namespace scenecast::scene {

// What the operations ask for besides changed records.
struct OperationResults {
  // Whether any was an edit, as opposed to a step.
  bool edits = false;
  // In seconds.
  std::vector<double> steps;
  UndoStep undo_step = UndoStep::kNone;
  std::vector<std::string> warnings;
};

// `request` has passed PrepareCommit. The scene that the operations leave is then checked.
absl::StatusOr<OperationResults> ApplyOperations(const v1::CommitRequest& request,
                                                 Transaction& transaction,
                                                 const OperationContext& context);

// Whether it returns the scene to a checkpoint or to a moment.
inline bool Restores(const v1::Operation& operation) {
  return operation.has_restore_checkpoint() || operation.has_restore_revision();
}

// The numbers of the operations of these kinds that come after the last clear_scene.
std::vector<int> OperationsSinceClear(const v1::CommitRequest& request,
                                      std::initializer_list<v1::Operation::KindCase> kinds);

}  // namespace scenecast::scene
