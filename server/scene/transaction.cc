#include "server/scene/transaction.h"

#include "server/limits/call_scope.h"
#include "server/scene/advice.h"
#include "server/scene/blame.h"
#include "server/scene/mesh_data.h"
#include "server/scene/packed_edits.h"
#include "server/scene/placement.h"
#include "server/scene/playback.h"
#include "server/scene/record_builder.h"
#include "server/scene/settings.h"
#include "wire/errors.h"

namespace scenecast::scene {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr size_t kMaxWarnings = 32;

absl::Status PrepareOperation(const v1::Operation& operation, assets::AssetCache& cache,
                              PreparedCommit& prepared) {
  RETURN_IF_ERROR(CheckNoUnknownFields(operation));
  const FieldDescriptor* kind = KindOf(operation);
  if (kind == nullptr) return wire::FieldError(v1::REASON_INVALID_VALUE, "kind", "is missing");
  const Message& body = v1::Operation::GetReflection()->GetMessage(operation, kind);
  RETURN_IF_ERROR(CheckFields(body));
  Dependencies dependencies;
  RETURN_IF_ERROR(CollectDependencies(body, cache, dependencies));
  for (assets::LoadedAsset& asset : dependencies.assets) {
    for (size_t i = 0; asset.model != nullptr && i < asset.model->warnings.size(); ++i) {
      if (prepared.warnings.size() == kMaxWarnings) break;
      prepared.warnings.push_back(
          fmt::format("the model of {}: {}", SubjectOf(operation), asset.model->warnings[i]));
    }
    prepared.assets.push_back(std::move(asset));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<PreparedCommit> PrepareCommit(const v1::CommitRequest& request, const Limits& limits,
                                             assets::AssetCache& cache) {
  RETURN_IF_ERROR(CheckNoUnknownFields(request));
  RETURN_IF_ERROR(CheckLimit(limits, &Limits::max_operations,
                             request.operations_size() + request.preconditions_size(),
                             "operations in the commit"));
  for (int i = 0; i < request.preconditions_size(); ++i) {
    if (const absl::Status status = CheckFields(request.preconditions(i)); !status.ok()) {
      return wire::InField(fmt::format("preconditions[{}]", i), status);
    }
  }
  PreparedCommit prepared;
  for (int i = 0; i < request.operations_size(); ++i) {
    RETURN_IF_ERROR(CheckCancelled());
    RETURN_IF_ERROR(Blame(request, i, PrepareOperation(request.operations(i), cache, prepared)));
  }
  return prepared;
}

Transaction::~Transaction() {
  for (const auto& [key, staged] : staged_)
    ledger_.Replace(key, staged.after.get(), staged.before.get());
}

absl::Status Transaction::Apply(const v1::CommitRequest& request) {
  for (; operation_ < request.operations_size(); ++operation_) {
    RETURN_IF_ERROR(CheckCancelled());
    RETURN_IF_ERROR(Blame(request, operation_, ApplyOne(request)));
  }
  RETURN_IF_ERROR(CheckTotals());
  for (auto& [key, staged] : staged_) {
    if (staged.after != nullptr)
      staged.after = WithPlayback(staged.before.get(), std::move(staged.after), context_.position);
  }

  // In the order of the operations, so that the same commit always gets the same error.
  std::vector<const StagedTable::value_type*> written;
  written.reserve(staged_.size());
  for (const auto& entry : staged_) written.push_back(&entry);
  std::ranges::sort(written, {}, [](const auto* entry) {
    return std::tie(entry->second.operation, entry->first.id);
  });
  for (const auto* entry : written) {
    const auto& [key, staged] = *entry;
    RETURN_IF_ERROR(Blame(request, staged.operation, CheckLock(key, staged)));
    absl::Status checked = CheckRecord(key, staged);
    // The scene was sound with what an undo puts back, so a later edit is in the way.
    if (undo_step_ && !checked.ok())
      checked = wire::Error(v1::REASON_UNDO_CONFLICT, std::string(checked.message()));
    RETURN_IF_ERROR(Blame(request, staged.operation, checked));
    if (staged.after != nullptr) Advise(key, staged.before.get());
  }
  // The default fog is each camera's too.
  if (staged_.contains(Key{})) {
    for (const std::string& id : ledger_.cameras()) {
      const Key camera{Kind::kNode, id};
      if (!staged_.contains(camera)) Advise(camera, Find(camera).get());
    }
  }
  return absl::OkStatus();
}

std::vector<Altered> Transaction::Accept() {
  std::vector<Altered> changes;
  changes.reserve(staged_.size());
  for (auto& [key, staged] : staged_) {
    if (staged.before != staged.after)
      changes.push_back({key, std::move(staged.before), std::move(staged.after)});
  }
  staged_.clear();
  return changes;
}

void Transaction::Advise(const Key& key, const Record* before) {
  if (advice_.size() >= kMaxWarnings) return;
  std::ranges::move(NewAdvice(key, {before, *head_.Find(Key{})}, {Find(key).get(), *Find(Key{})}),
                    std::back_inserter(advice_));
}

const RecordRef& Transaction::Find(const Key& key) const {
  const auto found = staged_.find(key);
  return found != staged_.end() ? found->second.after : head_.Find(key);
}

Lookup Transaction::lookup() const {
  return {[this](const Key& key) { return Find(key); },
          [this] {
            std::vector<Key> keys;
            head_.ForEachKey([&](const Key& key) { keys.push_back(key); });
            for (const auto& entry : staged_) keys.push_back(entry.first);
            return keys;
          }};
}

void Transaction::Stage(const Key& key, RecordRef record) {
  const auto [entry, is_new] = staged_.try_emplace(key);
  Staged& staged = entry->second;
  if (is_new) staged.before = staged.after = head_.Find(key);
  ledger_.Replace(key, staged.after.get(), record.get());
  staged.after = std::move(record);
  staged.operation = operation_;
}

std::vector<Key> Transaction::ChildrenOf(const Key& node) const {
  std::vector<Key> children;
  for (const Key& user : ledger_.UsersOfNode(node.id)) {
    if (user.kind == Kind::kNode && Find(user)->core<Placement>().parent() == node.id) {
      children.push_back(user);
    }
  }
  return children;
}

absl::Status Transaction::ApplyOne(const v1::CommitRequest& request) {
  const v1::Operation& operation = request.operations(operation_);
  edits_ = edits_ || !operation.has_step();
  switch (operation.kind_case()) {
    case v1::Operation::kCreateNode:
      return Write(operation.create_node(), Existence::kMustBeNew);
    case v1::Operation::kUpdateNode:
      return Write(operation.update_node(), Existence::kMustExist);
    case v1::Operation::kUpsertNode:
      return Write(operation.upsert_node(), Existence::kEither);
    case v1::Operation::kDeleteNode:
      return Delete({Kind::kNode, operation.delete_node().id()}, operation.delete_node().cascade());
    case v1::Operation::kCreateMaterial:
      return Write(operation.create_material(), Existence::kMustBeNew);
    case v1::Operation::kUpdateMaterial:
      return Write(operation.update_material(), Existence::kMustExist);
    case v1::Operation::kUpsertMaterial:
      return Write(operation.upsert_material(), Existence::kEither);
    case v1::Operation::kDeleteMaterial:
      return Delete({Kind::kMaterial, operation.delete_material().id()}, false);
    case v1::Operation::kUpdateScene:
      return Write(Key{}, "scene", operation.update_scene().scene(),
                   operation.update_scene().clear(), Existence::kEither);
    case v1::Operation::kClearScene:
      Clear();
      return absl::OkStatus();
    case v1::Operation::kStep:
      return Step(operation.step().seconds());
    case v1::Operation::kMoveNodes:
      return Move(operation.move_nodes());
    case v1::Operation::kWriteInstances:
      return EditInstances(operation.write_instances());
    case v1::Operation::kRemoveInstances:
      return EditInstances(operation.remove_instances());
    case v1::Operation::kWriteVertices:
      return Rewrite(operation.write_vertices());
    case v1::Operation::kSpawnEffect:
    case v1::Operation::kControlParticles:
      particle_operations_.push_back(operation_);
      return MoveEmitter(operation.control_particles());
    case v1::Operation::kPush:
      pushes_.push_back(operation_);
      return CheckLock({Kind::kNode, operation.push().id()},
                       {head_.Find({Kind::kNode, operation.push().id()})});
    case v1::Operation::kOwnNode:
      return Own(operation.own_node());
    case v1::Operation::kLockNode:
      return Lock(operation.lock_node());
    case v1::Operation::kUndo:
    case v1::Operation::kRedo:
      return Undo(request, operation.has_redo());
    case v1::Operation::kRestoreCheckpoint:
      return Restore(operation.restore_checkpoint().name());
    case v1::Operation::KIND_NOT_SET:
      break;
  }
  return absl::InternalError("the commit was not prepared");
}

absl::Status Transaction::Write(const v1::NodePatch& patch, Existence existence) {
  RETURN_IF_ERROR(CheckId(patch.id()));
  const Key key{Kind::kNode, patch.id()};
  RETURN_IF_ERROR(Write(key, "node", patch.node(), patch.clear(), existence));
  return CheckLimit(limits_, &Limits::max_node_data_bytes,
                    Find(key)->parts.front()->source->bytes.size(), "bytes of data in the node");
}

absl::Status Transaction::Write(const v1::MaterialPatch& patch, Existence existence) {
  RETURN_IF_ERROR(CheckId(patch.id()));
  return Write({Kind::kMaterial, patch.id()}, "material", patch.material(), patch.clear(),
               existence);
}

absl::Status Transaction::Write(const Key& key, const char* field, const Message& patch,
                                const Paths& clear, Existence existence) {
  if (existence == Existence::kMustExist) RETURN_IF_ERROR(lookup().Require("id", key).status());
  const Record* base = Find(key).get();
  if (base != nullptr && existence == Existence::kMustBeNew) {
    return wire::Error(v1::REASON_ALREADY_EXISTS, Describe(key) + " exists already");
  }
  RecordEdit edit{.patch = patch, .revision = context_.position.revision};
  for (int i = 0; i < clear.size(); ++i) {
    absl::StatusOr<FieldPath> path = FieldPath::Parse(patch.GetDescriptor(), clear[i]);
    if (path.ok() && key.kind == Kind::kSettings && !IsSetting(path->outermost())) {
      path = wire::Error(v1::REASON_INVALID_VALUE, "nodes and materials have their own operations");
    }
    if (!path.ok()) return wire::InField(fmt::format("clear[{}]", i), path.status());
    edit.clear.push_back(*std::move(path));
  }
  absl::StatusOr<RecordRef> record = BuildRecord(base, edit, cache_);
  if (!record.ok()) return wire::InField(field, record.status());
  Stage(key, *std::move(record));
  return absl::OkStatus();
}

absl::Status Transaction::Move(const v1::Poses& poses) {
  RETURN_IF_ERROR(CheckPoses(poses));
  for (int i = 0; i < poses.ids_size(); ++i) {
    const Key key{Kind::kNode, poses.ids(i)};
    const Record* node = Find(key).get();
    if (node == nullptr) return lookup().Require(fmt::format("ids[{}]", i), key).status();
    ASSIGN_OR_RETURN(RecordRef moved, Moved(*node, poses, i, context_.position, limits_));
    Stage(key, std::move(moved));
  }
  return absl::OkStatus();
}

absl::Status Transaction::MoveEmitter(const v1::ControlParticles& control) {
  if ((!control.has_move() && !control.has_jump()) || Find({Kind::kNode, control.id()}) == nullptr)
    return absl::OkStatus();
  const v1::Vec3& to = control.has_move() ? control.move() : control.jump();
  v1::Poses poses;
  poses.add_ids(control.id());
  for (const double number : {to.x(), to.y(), to.z()}) poses.add_positions(number);
  return Move(poses);
}

template <typename Edit>
absl::Status Transaction::EditInstances(const Edit& edit) {
  const Key key{Kind::kNode, edit.id()};
  ASSIGN_OR_RETURN(const RecordRef node, lookup().Require("id", key, "instances"));
  ASSIGN_OR_RETURN(RecordRef edited, Edited(*node, edit, context_.position.revision));
  Stage(key, std::move(edited));
  return absl::OkStatus();
}

absl::Status Transaction::Rewrite(const v1::WriteVertices& edit) {
  const Key key{Kind::kNode, edit.id()};
  ASSIGN_OR_RETURN(const RecordRef node, lookup().Require("id", key, "mesh"));
  ASSIGN_OR_RETURN(RecordRef edited,
                   Rewritten(*node, edit.range(), context_.position.revision, cache_));
  Stage(key, std::move(edited));
  return absl::OkStatus();
}

absl::Status Transaction::Delete(const Key& key, bool cascade) {
  RETURN_IF_ERROR(lookup().Require("id", key).status());
  for (std::vector<Key> doomed = {key}; !doomed.empty();) {
    const Key next = std::move(doomed.back());
    doomed.pop_back();
    const std::vector<Key> children =
        next.kind == Kind::kNode ? ChildrenOf(next) : std::vector<Key>();
    if (!children.empty() && !cascade) {
      return wire::Error(v1::REASON_HAS_CHILDREN,
                         fmt::format("it has children, such as {}; set cascade to delete them too",
                                     wire::Quoted(std::ranges::min(children, {}, &Key::id).id)));
    }
    // A deleted node is nobody's child, so this ends even on a cycle that the commit made.
    Stage(next, nullptr);
    doomed.insert(doomed.end(), children.begin(), children.end());
  }
  return absl::OkStatus();
}

void Transaction::StageEffects(const v1::CommitRequest& request) {
  particle_operations_.clear();
  for (int i = 0; i < request.operations_size(); ++i) {
    const v1::Operation& operation = request.operations(i);
    if (operation.has_spawn_effect() || operation.has_control_particles())
      particle_operations_.push_back(i);
    if (!operation.has_clear_scene()) continue;
    clears_ = true;
    particle_operations_.clear();
  }
}

void Transaction::Clear() {
  clears_ = true;
  particle_operations_.clear();
  pushes_.clear();
  head_.ForEachKey([&](const Key& key) { Stage(key, nullptr); });
  for (const auto& [key, staged] : staged_) Stage(key, nullptr);
  Stage(Key{}, std::make_shared<const Record>(DefaultSettings(context_.position.revision)));
}

absl::Status Transaction::Step(double seconds) {
  if (!Find(Key{})->core<Settings>().manual_clock) {
    return wire::Error(v1::REASON_CLOCK_NOT_MANUAL,
                       "the scene's clock is realtime; set its clock to manual to step it");
  }
  steps_.push_back(seconds);
  stepped_seconds_ += seconds;
  return CheckLimit(limits_, &Limits::max_step_seconds,
                    static_cast<uint64_t>(std::min(std::ceil(stepped_seconds_), 1e18)),
                    "seconds of steps");
}

}  // namespace scenecast::scene
