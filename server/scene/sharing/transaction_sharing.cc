// The operations that concern more than one client or more than one moment.

#include "server/scene/sharing/changes.h"
#include "server/scene/sharing/revert.h"
#include "server/scene/transaction.h"
#include "wire/errors.h"

namespace scenecast::scene {

absl::Status Transaction::Reclaim(const std::string& id,
                                  const std::function<absl::Status(Claim&)>& change) {
  const Key key{Kind::kNode, id};
  ASSIGN_OR_RETURN(const RecordRef node, lookup().Require("id", key));
  Claim claim = node->claim == nullptr ? Claim() : *node->claim;
  RETURN_IF_ERROR(change(claim));
  auto record = std::make_shared<Record>(*node);
  record->claim =
      claim.owner == 0 && claim.locked_by == 0 ? nullptr : std::make_shared<const Claim>(claim);
  Stage(key, std::move(record));
  return absl::OkStatus();
}

absl::Status Transaction::Own(const v1::OwnNode& own) {
  return Reclaim(own.id(), [&](Claim& claim) {
    if (claim.owner != context_.client && context_.connections.IsLive(claim.owner)) {
      return wire::Error(v1::REASON_NODE_CLAIMED,
                         "it is owned by " + context_.connections.Describe(claim.owner));
    }
    claim.owner = own.release() ? 0 : context_.client;
    return absl::OkStatus();
  });
}

absl::Status Transaction::Lock(const v1::LockNode& lock) {
  RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_lock_seconds,
                             static_cast<uint64_t>(std::min(std::ceil(lock.seconds()), 1e18)),
                             "seconds of a lock"));
  return Reclaim(lock.id(), [&](Claim& claim) {
    claim.locked_by = lock.seconds() > 0 ? context_.client : 0;
    claim.locked_until = After(context_.now, lock.seconds());
    return absl::OkStatus();
  });
}

absl::Status Transaction::CheckLock(const Key& key, const Staged& staged) const {
  const Claim* claim = staged.before == nullptr ? nullptr : staged.before->claim.get();
  if (claim == nullptr || context_.client == 0 || claim->locked_by == context_.client ||
      claim->locked_until <= context_.now || !context_.connections.IsLive(claim->locked_by))
    return absl::OkStatus();
  return wire::Error(v1::REASON_NODE_CLAIMED,
                     fmt::format("{} is locked by {} for {:.1f} seconds more", Describe(key),
                                 context_.connections.Describe(claim->locked_by),
                                 Seconds(claim->locked_until - context_.now).count()));
}

absl::Status Transaction::Undo(const v1::CommitRequest& request, bool redo) {
  if (request.operations_size() > 1 || request.is_volatile())
    return wire::Error(v1::REASON_INVALID_VALUE,
                       "it must be the only operation of a commit that is not volatile");
  const char* kind = redo ? "undo" : "commit";
  if (!context_.undo.CanSkip(context_.client, redo))
    return wire::Error(v1::REASON_NOTHING_TO_UNDO,
                       fmt::format("this client has no {} that is still kept", kind));
  if (request.operations(0).undo().skip() || request.operations(0).redo().skip()) {
    undo_step_ = redo ? UndoStep::kSkipRedo : UndoStep::kSkipUndo;
    return absl::OkStatus();
  }
  const RevisionRef reversed = context_.undo.Top(context_.client, redo);
  if (reversed == nullptr) {
    return wire::Error(v1::REASON_NOTHING_TO_UNDO,
                       fmt::format("this client's latest {} is past history_seconds or "
                                   "max_history_bytes; skip gets past it",
                                   kind));
  }
  undo_step_ = redo ? UndoStep::kRedo : UndoStep::kUndo;
  const Reversal reversal{[&](uint64_t revision) {
                            return revision <= reversed->number() ||
                                   context_.undo.Made(context_.client, revision);
                          },
                          context_.position.revision, cache_};
  for (const Altered& change : reversed->changes) {
    ASSIGN_OR_RETURN(RecordRef record, Reverted(change, Find(change.key), reversal));
    if (record != Find(change.key)) Stage(change.key, std::move(record));
  }
  return absl::OkStatus();
}

absl::Status Transaction::Restore(const std::string& name) {
  ASSIGN_OR_RETURN(const auto checkpoint, FindCheckpoint(context_.checkpoints, "name", name));
  const std::vector<Key> keys = lookup().keys();
  absl::flat_hash_set<Key> unwanted(keys.begin(), keys.end());
  for (const auto& [key, record] : checkpoint->records) {
    unwanted.erase(key);
    const Record* current = Find(key).get();
    if (current == nullptr || !SameContent(key.kind, *record, *current))
      Stage(key, Reinstated(*record, current, context_.position.revision));
  }
  for (const Key& key : unwanted) Stage(key, nullptr);
  return absl::OkStatus();
}

UndoStep Transaction::undo_step() const {
  if (undo_step_) return *undo_step_;
  const bool authors = std::any_of(staged_.begin(), staged_.end(), [](const auto& entry) {
    const Staged& change = entry.second;
    return change.before == nullptr || change.after == nullptr
               ? change.before != change.after
               : change.before->parts != change.after->parts;
  });
  return authors ? UndoStep::kEdit : UndoStep::kNone;
}

}  // namespace scenecast::scene
