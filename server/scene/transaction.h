// One commit's operations, staged over a scene's records without changing them.
#pragma once

#include "scenecast/v1/commit.pb.h"
#include "server/scene/connections.h"
#include "server/scene/field_rules.h"
#include "server/scene/head.h"
#include "server/scene/ledger.h"
#include "server/scene/lookup.h"
#include "server/scene/position.h"
#include "server/scene/services.h"
#include "server/scene/sharing/checkpoint.h"
#include "server/scene/sharing/undo_stacks.h"

namespace scenecast::scene {

struct PreparedCommit {
  std::vector<assets::LoadedAsset> assets;
  std::vector<std::string> warnings;
};

// All of a commit's checking and decoding that needs no scene, and so no lock. Hold the result
// until the commit ends: it keeps the decoded assets.
absl::StatusOr<PreparedCommit> PrepareCommit(const v1::CommitRequest& request, const Limits& limits,
                                             assets::AssetCache& cache);

// The caller keeps other writers out. The ledger follows each operation, and is put back unless
// Accept is called.
class Transaction {
 public:
  struct Staged {
    // Null where the record is absent.
    RecordRef before;
    RecordRef after;
    // The last operation that wrote it.
    int operation = 0;
  };
  using StagedTable = absl::flat_hash_map<Key, Staged>;

  struct Context {
    // The revision that the commit would make, and the tick before its steps.
    Position position;
    // 0 for the server, which no lock stops.
    uint64_t client = 0;
    Instant now;
    const Connections& connections;
    const UndoStacks& undo;
    const Checkpoints& checkpoints;
  };

  Transaction(const Head& head, Ledger& ledger, const Services& services, const Context& context)
      : head_(head),
        ledger_(ledger),
        totals_before_(ledger.totals()),
        limits_(services.limits),
        cache_(services.assets),
        context_(context) {}
  Transaction(const Transaction&) = delete;
  ~Transaction();

  // Applies the operations of a prepared commit, and then checks the scene that they leave.
  absl::Status Apply(const v1::CommitRequest& request);

  // With no checks. A null record is deleted.
  void Stage(const Key& key, RecordRef record);
  // Notes what `request` does to particles, and leaves the records alone.
  void StageEffects(const v1::CommitRequest& request);

  // The scene before the operations, and as they so far leave it.
  const Head& head() const { return head_; }
  Lookup lookup() const;

  // Whether any operation was an edit, as opposed to a step.
  bool edits() const { return edits_; }
  const std::vector<double>& steps() const { return steps_; }

  bool clears() const { return clears_; }
  // The indices of those that spawn and control particles, and that push, since the scene was last
  // cleared.
  const std::vector<int>& particle_operations() const { return particle_operations_; }
  const std::vector<int>& pushes() const { return pushes_; }
  const Totals& totals() const { return ledger_.totals(); }
  uint64_t tick() const { return context_.position.tick; }
  const StagedTable& staged() const { return staged_; }
  // Warnings about what it wrote.
  const std::vector<std::string>& advice() const { return advice_; }

  UndoStep undo_step() const;

  std::vector<Altered> Accept();

 private:
  enum class Existence { kMustBeNew, kMustExist, kEither };
  using Paths = google::protobuf::RepeatedPtrField<std::string>;

  const RecordRef& Find(const Key& key) const;
  std::vector<Key> ChildrenOf(const Key& node) const;

  void Advise(const Key& key, const Record* before);
  absl::Status ApplyOne(const v1::CommitRequest& request);
  absl::Status Write(const v1::NodePatch& patch, Existence existence);
  absl::Status Write(const v1::MaterialPatch& patch, Existence existence);
  absl::Status Write(const Key& key, const char* field, const google::protobuf::Message& patch,
                     const Paths& clear, Existence existence);
  absl::Status Move(const v1::Poses& poses);
  // Moving a node's particles moves the node.
  absl::Status MoveEmitter(const v1::ControlParticles& control);
  template <typename Edit>
  absl::Status EditInstances(const Edit& edit);
  absl::Status Rewrite(const v1::WriteVertices& edit);
  absl::Status Delete(const Key& key, bool cascade);
  void Clear();
  absl::Status Step(double seconds);

  // In sharing/transaction_sharing.cc.
  absl::Status Reclaim(const std::string& id, const std::function<absl::Status(Claim&)>& change);
  absl::Status Own(const v1::OwnNode& own);
  absl::Status Lock(const v1::LockNode& lock);
  absl::Status CheckLock(const Key& key, const Staged& staged) const;
  absl::Status Undo(const v1::CommitRequest& request, bool redo);
  absl::Status Restore(const std::string& name);

  // In transaction_checks.cc.
  absl::Status CheckRecord(const Key& key, const Staged& staged) const;
  absl::Status CheckTotals() const;
  static absl::Status CheckComponents(const Record& record);
  absl::Status CheckReferencesFrom(const Key& key, const Record& record) const;
  absl::Status CheckReferencesTo(const Key& key, const Staged& staged) const;
  absl::Status CheckHierarchy(const Key& node, const Staged& staged) const;

  const Head& head_;
  Ledger& ledger_;
  const Totals totals_before_{};
  const Limits& limits_;
  assets::AssetCache& cache_;
  const Context context_;
  int operation_ = 0;
  StagedTable staged_;
  bool edits_ = false;
  bool clears_ = false;
  std::optional<UndoStep> undo_step_;
  std::vector<int> particle_operations_;
  std::vector<int> pushes_;
  std::vector<double> steps_;
  double stepped_seconds_ = 0;
  std::vector<std::string> advice_;
};

}  // namespace scenecast::scene
