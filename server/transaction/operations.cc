#include "server/transaction/operations.h"

#include "server/base/call/call_scope.h"
#include "server/components/settings/settings.h"
#include "server/transaction/checks.h"
#include "server/transaction/live_state.h"
#include "server/transaction/notes.h"
#include "server/transaction/operation_errors.h"
#include "server/transaction/prepared_commit.h"
#include "server/transaction/record_operations.h"
#include "server/transaction/sharing_operations.h"
#include "server/transaction/viewpoint_warnings.h"
#include "server/transaction/warnings.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// A change of claims alone cannot be undone.
bool ChangesContent(const Transaction::StagedTable::value_type& entry) {
  const Transaction::Staged& change = entry.second;
  return change.before == nullptr || change.after == nullptr
             ? change.before != change.after
             : change.before->components != change.after->components;
}

class OperationRunner {
 public:
  OperationRunner(const v1::CommitRequest& request, Transaction& transaction,
                  const OperationContext& context)
      : request_(request), transaction_(transaction), context_(context) {}

  absl::StatusOr<OperationResults> Run() && {
    results_.edits = request_.has_timestamp();
    for (int i = 0; i < request_.operations_size(); ++i) {
      RETURN_IF_ERROR(CheckCancelled());
      transaction_.BeginOperation(i);
      RETURN_IF_ERROR(InOperation(request_, i, Apply(request_.operations(i))));
    }
    RETURN_IF_ERROR(MarkNotes(transaction_, /*strict=*/!undoes() && !restores_,
                              context_.services.assets, results_.warnings));
    results_.warnings.resize(std::min<size_t>(results_.warnings.size(), kMaxWarnings));
    RETURN_IF_ERROR(CheckTotals(transaction_, context_.services.limits));
    transaction_.UpdatePlayback();
    RETURN_IF_ERROR(RestoreLiveState());
    RETURN_IF_ERROR(CheckWrittenRecords());
    // The default fog is each camera's too.
    if (transaction_.staged().contains(Key{})) {
      for (const std::string& id : transaction_.index().cameras()) {
        const Key camera{Kind::kNode, id};
        if (!transaction_.staged().contains(camera)) Warn(camera, transaction_.Find(camera).get());
      }
    }
    if (!undoes() && std::ranges::any_of(transaction_.staged(), ChangesContent))
      results_.undo_step = UndoStep::kEdit;
    return std::move(results_);
  }

 private:
  bool undoes() const { return results_.undo_step != UndoStep::kNone; }

  absl::Status Apply(const v1::Operation& operation) {
    results_.edits = results_.edits || !operation.has_step();
    switch (operation.kind_case()) {
      case v1::Operation::kStep:
        return Step(operation.step().seconds());
      case v1::Operation::kPush: {
        const Key node{Kind::kNode, operation.push().id()};
        return CheckLock(node, transaction_.head().Find(node).get(), context_);
      }
      case v1::Operation::kOwnNode:
        return OwnNode(operation.own_node(), transaction_, context_);
      case v1::Operation::kLockNode:
        return LockNode(operation.lock_node(), transaction_, context_);
      case v1::Operation::kUndo:
      case v1::Operation::kRedo: {
        ASSIGN_OR_RETURN(results_.undo_step,
                         Undo(request_, operation.has_redo(), transaction_, context_));
        return absl::OkStatus();
      }
      case v1::Operation::kRestoreCheckpoint: {
        restores_ = true;
        ASSIGN_OR_RETURN(checkpoint_,
                         context_.checkpoints.Find("name", operation.restore_checkpoint().name()));
        RestoreCheckpoint(*checkpoint_, transaction_);
        return absl::OkStatus();
      }
      case v1::Operation::kRestoreRevision:
        restores_ = true;
        RestoreCheckpoint(*(checkpoint_ = context_.past), transaction_);
        return absl::OkStatus();
      case v1::Operation::kClearScene:
        checkpoint_ = nullptr;
        [[fallthrough]];
      default:
        return WriteRecords(operation, transaction_, context_.services, results_.warnings);
    }
  }

  absl::Status RestoreLiveState() {
    const std::vector<int> parts =
        OperationsSinceClear(request_, {v1::Operation::kRestoreLiveState});
    if (parts.empty() && (checkpoint_ == nullptr || checkpoint_->live_state == nullptr))
      return absl::OkStatus();
    std::string bytes;
    for (const int part : parts) bytes += request_.operations(part).restore_live_state().data();
    absl::StatusOr<v1::StoredLiveState> state =
        parts.empty() ? *checkpoint_->live_state : ParseLiveState(bytes, context_.services.limits);
    if (!state.ok()) return InOperation(request_, parts.back(), state.status());
    if (const uint64_t tick = transaction_.position().tick; tick > state->tick()) {
      results_.warnings.push_back(
          fmt::format("the live state is from tick {}, and goes on from tick {}, since a clock "
                      "never goes back; a new scene would take its tick",
                      state->tick(), tick));
    }
    StageLiveState(*std::move(state), transaction_);
    return absl::OkStatus();
  }

  absl::Status Step(double seconds) {
    if (!transaction_.Find(Key{})->core<Settings>().manual_clock) {
      return wire::Error(v1::REASON_CLOCK_NOT_MANUAL,
                         "the scene's clock is realtime; set its clock to manual to step it");
    }
    results_.steps.push_back(seconds);
    stepped_seconds_ += seconds;
    return CheckLimit(context_.services.limits, &Limits::max_step_seconds,
                      static_cast<uint64_t>(std::min(std::ceil(stepped_seconds_), 1e18)),
                      "seconds of steps");
  }

  absl::Status CheckWrittenRecords() {
    // In the order of the operations, so that the same commit always gets the same error.
    std::vector<const Transaction::StagedTable::value_type*> written;
    written.reserve(transaction_.staged().size());
    for (const auto& entry : transaction_.staged()) written.push_back(&entry);
    std::ranges::sort(written, {}, [](const auto* entry) {
      return std::tie(entry->second.operation, entry->first.id);
    });
    for (const auto* entry : written) {
      const auto& [key, staged] = *entry;
      if (staged.consequence) continue;
      RETURN_IF_ERROR(
          InOperation(request_, staged.operation, CheckLock(key, staged.before.get(), context_)));
      absl::Status checked = CheckRecord(transaction_, context_.services.limits, key, staged);
      // The scene was sound with what an undo puts back, so a later edit is in the way.
      if (undoes() && !checked.ok())
        checked = wire::Error(v1::REASON_UNDO_CONFLICT, std::string(checked.message()));
      RETURN_IF_ERROR(InOperation(request_, staged.operation, key.id, checked));
      if (staged.after != nullptr) Warn(key, staged.before.get());
    }
    return absl::OkStatus();
  }

  void Warn(const Key& key, const Record* before) {
    if (results_.warnings.size() >= kMaxWarnings) return;
    std::ranges::move(NewWarnings(key, {before, *transaction_.head().Find(Key{})},
                                  {transaction_.Find(key).get(), *transaction_.Find(Key{})}),
                      std::back_inserter(results_.warnings));
    if (key.kind != Kind::kNode || transaction_.Find(key) == nullptr) return;
    for (const std::string& text : ViewpointWarnings(
             *transaction_.Find(key), before, transaction_.lookup(), context_.services.assets))
      results_.warnings.push_back(Describe(key) + ": " + text);
  }

  const v1::CommitRequest& request_;
  Transaction& transaction_;
  const OperationContext& context_;
  OperationResults results_;
  double stepped_seconds_ = 0;
  bool restores_ = false;
  // The last that it has restored, since any clear.
  CheckpointRef checkpoint_;
};

}  // namespace

absl::StatusOr<OperationResults> ApplyOperations(const v1::CommitRequest& request,
                                                 Transaction& transaction,
                                                 const OperationContext& context) {
  return OperationRunner(request, transaction, context).Run();
}

std::vector<int> OperationsSinceClear(const v1::CommitRequest& request,
                                      std::initializer_list<v1::Operation::KindCase> kinds) {
  std::vector<int> numbers;
  for (int i = 0; i < request.operations_size(); ++i) {
    const v1::Operation& operation = request.operations(i);
    if (operation.has_clear_scene()) numbers.clear();
    if (std::ranges::count(kinds, operation.kind_case()) > 0) numbers.push_back(i);
  }
  return numbers;
}

}  // namespace scenecast::scene
