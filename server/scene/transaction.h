// One commit's operations, staged over a scene's records without changing them.
#pragma once

#include "scenecast/v1/commit.pb.h"
#include "server/scene/field_rules.h"
#include "server/scene/ledger.h"
#include "server/scene/lookup.h"
#include "server/scene/position.h"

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

  // `position` has the revision that the commit would make, and the tick before its steps.
  Transaction(const RecordTable& records, Ledger& ledger, const Limits& limits,
              assets::AssetCache& cache, const Position& position)
      : records_(records), ledger_(ledger), limits_(limits), cache_(cache), position_(position) {}
  Transaction(const Transaction&) = delete;
  ~Transaction();

  // Applies the operations of a prepared commit, and then checks the scene that they leave.
  absl::Status Apply(const v1::CommitRequest& request);

  // The scene as the operations so far leave it.
  Lookup lookup() const;

  // Whether any operation was an edit, as opposed to a step.
  bool edits() const { return edits_; }
  const std::vector<double>& steps() const { return steps_; }

  bool clears() const { return clears_; }
  // The indices of those that spawn and control particles, since the scene was last cleared.
  const std::vector<int>& particle_operations() const { return particle_operations_; }
  const StagedTable& staged() const { return staged_; }
  // Warnings about what it wrote.
  const std::vector<std::string>& advice() const { return advice_; }

  StagedTable Accept() { return std::exchange(staged_, {}); }

 private:
  enum class Existence { kMustBeNew, kMustExist, kEither };
  using Paths = google::protobuf::RepeatedPtrField<std::string>;

  const RecordRef& Find(const Key& key) const;
  void Stage(const Key& key, RecordRef record);
  std::vector<Key> ChildrenOf(const Key& node) const;

  void Advise(const Key& key, const Record* before);
  absl::Status ApplyOne(const v1::Operation& operation);
  absl::Status Write(const v1::NodePatch& patch, Existence existence);
  absl::Status Write(const v1::MaterialPatch& patch, Existence existence);
  absl::Status Write(const Key& key, const char* field, const google::protobuf::Message& patch,
                     const Paths& clear, Existence existence);
  absl::Status Move(const v1::Poses& poses);
  // Moving a node's particles moves the node.
  absl::Status MoveEmitter(const v1::ControlParticles& control);
  template <typename Edit>
  absl::Status EditInstances(const Edit& edit);
  absl::Status Delete(const Key& key, bool cascade);
  void Clear();
  absl::Status Step(double seconds);

  // In transaction_checks.cc.
  absl::Status CheckTotals() const;
  static absl::Status CheckComponents(const Record& record);
  absl::Status CheckReferencesFrom(const Key& key, const Record& record) const;
  absl::Status CheckReferencesTo(const Key& key, const Staged& staged) const;
  absl::Status CheckHierarchy(const Key& node, const Staged& staged) const;

  const RecordTable& records_;
  Ledger& ledger_;
  const Limits& limits_;
  assets::AssetCache& cache_;
  const Position position_{};
  int operation_ = 0;
  StagedTable staged_;
  bool edits_ = false;
  bool clears_ = false;
  std::vector<int> particle_operations_;
  std::vector<double> steps_;
  double stepped_seconds_ = 0;
  std::vector<std::string> advice_;
};

}  // namespace scenecast::scene
