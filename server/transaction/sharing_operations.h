// The operations that concern more than one client or more than one moment.
#pragma once

#include "scenecast/v1/commit.pb.h"
#include "server/transaction/operation_context.h"
#include "server/transaction/transaction.h"

namespace scenecast::scene {

absl::Status OwnNode(const v1::OwnNode& own, Transaction& transaction,
                     const OperationContext& context);
absl::Status LockNode(const v1::LockNode& lock, Transaction& transaction,
                      const OperationContext& context);
// NODE_CLAIMED if another client has locked the record, which may be null.
absl::Status CheckLock(const Key& key, const Record* record, const OperationContext& context);

// For a request whose operation is an undo or a redo.
absl::StatusOr<UndoStep> Undo(const v1::CommitRequest& request, bool redo, Transaction& transaction,
                              const OperationContext& context);
// Its records alone.
void RestoreCheckpoint(const Checkpoint& checkpoint, Transaction& transaction);

}  // namespace scenecast::scene
