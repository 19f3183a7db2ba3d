#include "server/transaction/sharing_operations.h"

#include "server/transaction/record_difference.h"
#include "server/transaction/revert.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

absl::Status ChangeClaim(Transaction& transaction, const std::string& id,
                         const std::function<absl::Status(Claim&)>& change) {
  const Key key{Kind::kNode, id};
  ASSIGN_OR_RETURN(const RecordRef node, transaction.lookup().Require("id", key));
  Claim claim = node->claim == nullptr ? Claim() : *node->claim;
  RETURN_IF_ERROR(change(claim));
  auto record = std::make_shared<Record>(*node);
  record->claim =
      claim.owner == 0 && claim.locked_by == 0 ? nullptr : std::make_shared<const Claim>(claim);
  transaction.Stage(key, std::move(record));
  return absl::OkStatus();
}

}  // namespace

absl::Status OwnNode(const v1::OwnNode& own, Transaction& transaction,
                     const OperationContext& context) {
  return ChangeClaim(transaction, own.id(), [&](Claim& claim) {
    if (claim.owner != context.client && context.connections.IsLive(claim.owner)) {
      return wire::Error(v1::REASON_NODE_CLAIMED,
                         "it is owned by " + context.connections.Describe(claim.owner));
    }
    claim.owner = own.release() ? 0 : context.client;
    return absl::OkStatus();
  });
}

absl::Status LockNode(const v1::LockNode& lock, Transaction& transaction,
                      const OperationContext& context) {
  RETURN_IF_ERROR(CheckLimit(context.services.limits, &Limits::max_lock_seconds,
                             static_cast<uint64_t>(std::min(std::ceil(lock.seconds()), 1e18)),
                             "seconds of a lock"));
  return ChangeClaim(transaction, lock.id(), [&](Claim& claim) {
    claim.locked_by = lock.seconds() > 0 ? context.client : 0;
    claim.locked_until = After(context.now, lock.seconds());
    return absl::OkStatus();
  });
}

absl::Status CheckLock(const Key& key, const Record* record, const OperationContext& context) {
  const Claim* claim = record == nullptr ? nullptr : record->claim.get();
  if (claim == nullptr || context.client == 0 || claim->locked_by == context.client ||
      claim->locked_until <= context.now || !context.connections.IsLive(claim->locked_by))
    return absl::OkStatus();
  return wire::Error(v1::REASON_NODE_CLAIMED,
                     fmt::format("{} is locked by {} for {:.1f} seconds more", Describe(key),
                                 context.connections.Describe(claim->locked_by),
                                 Seconds(claim->locked_until - context.now).count()));
}

absl::StatusOr<UndoStep> Undo(const v1::CommitRequest& request, bool redo, Transaction& transaction,
                              const OperationContext& context) {
  if (request.operations_size() > 1 || request.is_volatile())
    return wire::Error(v1::REASON_INVALID_VALUE,
                       "it must be the only operation of a commit that is not volatile");
  const char* kind = redo ? "undo" : "commit";
  if (!context.undo.CanSkip(context.client, redo))
    return wire::Error(v1::REASON_NOTHING_TO_UNDO,
                       fmt::format("this client has no {} that is still kept", kind));
  if (request.operations(0).undo().skip() || request.operations(0).redo().skip())
    return redo ? UndoStep::kSkipRedo : UndoStep::kSkipUndo;
  const RevisionRef reversed = context.undo.Top(context.client, redo);
  if (reversed == nullptr) {
    return wire::Error(v1::REASON_NOTHING_TO_UNDO,
                       fmt::format("this client's latest {} is past history_seconds or "
                                   "max_history_bytes; skip gets past it",
                                   kind));
  }

  const Reversal reversal{[&](uint64_t revision) {
                            return revision <= reversed->number() ||
                                   context.undo.Made(context.client, revision);
                          },
                          transaction.position().revision, context.services.assets};
  for (const RecordChange& change : reversed->changes) {
    ASSIGN_OR_RETURN(RecordRef record, Reverted(change, transaction.Find(change.key), reversal));
    if (record != transaction.Find(change.key)) transaction.Stage(change.key, std::move(record));
  }
  return redo ? UndoStep::kRedo : UndoStep::kUndo;
}

void RestoreCheckpoint(const Checkpoint& checkpoint, Transaction& transaction) {
  const std::vector<Key> keys = transaction.lookup().keys();
  absl::flat_hash_set<Key> unwanted(keys.begin(), keys.end());
  for (const auto& [key, record] : checkpoint.records) {
    unwanted.erase(key);
    const Record* current = transaction.Find(key).get();
    if (current == nullptr || !SameContent(key.kind, *record, *current) ||
        (checkpoint.live_state != nullptr && current->glide != nullptr))
      transaction.Stage(key, Reinstated(*record, current, transaction.position().revision));
  }
  for (const Key& key : unwanted) transaction.Stage(key, nullptr);
}

}  // namespace scenecast::scene
