#include "server/transaction/record_operations.h"

#include "server/base/call/call_scope.h"
#include "server/components/drawables/instance_set.h"
#include "server/components/drawables/mesh_data.h"
#include "server/components/node/packed_edits.h"
#include "server/components/node/upright.h"
#include "server/components/record_builder.h"
#include "server/components/settings/settings.h"
#include "server/model/field_rules.h"
#include "server/transaction/operation_errors.h"
#include "server/transaction/part_node_edits.h"
#include "server/transaction/replaced_models.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

using google::protobuf::Message;

class RecordWriter {
 public:
  RecordWriter(Transaction& transaction, const Services& services,
               std::vector<std::string>& warnings)
      : transaction_(transaction),
        limits_(services.limits),
        cache_(services.assets),
        warnings_(warnings) {}

  absl::Status Apply(const v1::Operation& operation) {
    switch (operation.kind_case()) {
      case v1::Operation::kCreateNode:
        return Write(operation.create_node(), Existence::kMustBeNew);
      case v1::Operation::kUpdateNode:
        return Write(operation.update_node(), Existence::kMustExist);
      case v1::Operation::kUpsertNode:
        return Write(operation.upsert_node(), Existence::kEither);
      case v1::Operation::kDeleteNode:
        return Delete({Kind::kNode, operation.delete_node().id()},
                      operation.delete_node().cascade());
      case v1::Operation::kCreateMaterial:
        return Write(operation.create_material(), Existence::kMustBeNew);
      case v1::Operation::kUpdateMaterial:
        return Write(operation.update_material(), Existence::kMustExist);
      case v1::Operation::kUpsertMaterial:
        return Write(operation.upsert_material(), Existence::kEither);
      case v1::Operation::kDeleteMaterial:
        return Delete({Kind::kMaterial, operation.delete_material().id()}, false);
      case v1::Operation::kUpdateScene:
        return Write(operation.update_scene());
      case v1::Operation::kClearScene:
        Clear();
        return absl::OkStatus();

      case v1::Operation::kMoveNodes:
        return Move(operation.move_nodes());
      case v1::Operation::kWriteInstances:
        return EditInstances(operation.write_instances());
      case v1::Operation::kRemoveInstances:
        return EditInstances(operation.remove_instances());
      case v1::Operation::kWriteVertices:
        return Rewrite(operation.write_vertices());
      case v1::Operation::kControlParticles:
        return MoveEmitter(operation.control_particles());
      default:
        return absl::OkStatus();
    }
  }

 private:
  enum class Existence { kMustBeNew, kMustExist, kEither };
  using Paths = google::protobuf::RepeatedPtrField<std::string>;

  absl::Status Write(const v1::NodePatch& patch, Existence existence) {
    RETURN_IF_ERROR(CheckId(patch.id()));
    const Key key{Kind::kNode, patch.id()};
    Paths clear = patch.clear();
    const RecordRef before = transaction_.Find(key);
    const bool renews = RenewsPartNodes(patch);
    if (renews && !PartsWithNodes(before.get()).empty()) clear.Add("model.part_nodes");
    if (before != nullptr) {
      for (std::string& path : OutdatedEdits(*before, patch.node(), cache_)) {
        const auto holds_it = [&](const std::string& given) {
          return (path + ".").starts_with(given + ".");
        };
        if (std::ranges::any_of(patch.clear(), holds_it)) continue;
        warnings_.push_back(fmt::format("{}: {} is dropped, since the new model lacks it",
                                        Describe(key), wire::Quoted(path)));
        clear.Add(std::move(path));
      }
    }
    const std::optional<v1::Node> upright =
        transaction_.Find(Key{})->core<Settings>().up.z ? WithZUp(patch.node()) : std::nullopt;
    RETURN_IF_ERROR(Write(key, "node", upright ? *upright : patch.node(), clear, existence));
    RETURN_IF_ERROR(CheckData(key));
    return renews ? wire::InField("node.model.asset", WritePartNodes(patch, before.get()))
                  : absl::OkStatus();
  }

  // These edits count as the client's own, so its token, other clients' locks and the limits hold.
  absl::Status WritePartNodes(const v1::NodePatch& patch, const Record* before) {
    ASSIGN_OR_RETURN(const PartNodeEdits edits,
                     PlanPartNodes(patch, before, transaction_, limits_));
    for (const v1::NodePatch& write : edits.writes) {
      const Key key{Kind::kNode, write.id()};
      const uint64_t nodes = transaction_.totals().nodes;
      absl::Status status = CheckId(key.id);
      if (status.ok()) status = CheckFields(write);
      if (status.ok()) status = Write(key, "node", write.node(), write.clear(), Existence::kEither);
      if (status.ok()) status = CheckData(key);
      RETURN_IF_ERROR(InPartNode(key.id, status));
      RETURN_IF_ERROR(CheckCancelled());
      // One small request could otherwise make any number before the commit's own check.
      if (transaction_.totals().nodes > nodes)
        RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_nodes, nodes + 1, "nodes in the scene"));
    }
    for (const std::string& id : edits.deletions)
      RETURN_IF_ERROR(InPartNode(id, Delete({Kind::kNode, id}, false)));
    if (edits.parts.empty()) return absl::OkStatus();
    v1::Node list;
    list.mutable_model()->mutable_part_nodes()->Add(edits.parts.begin(), edits.parts.end());
    return Write({Kind::kNode, patch.id()}, "node", list, {}, Existence::kMustExist);
  }

  absl::Status CheckData(const Key& key) const {
    return CheckLimit(limits_, &Limits::max_node_data_bytes,
                      transaction_.Find(key)->components.front()->source->bytes.size(),
                      "bytes of data in the node");
  }

  absl::Status Write(const v1::ScenePatch& patch) {
    v1::Scene scene = patch.scene();
    if (scene.has_up() ? UpAxis::Of(scene.up()).z : transaction_.Find(Key{})->core<Settings>().up.z)
      StateUpOfEffects(v1::UP_AXIS_Z, scene);
    return Write(Key{}, "scene", scene, patch.clear(), Existence::kEither);
  }

  absl::Status Write(const v1::MaterialPatch& patch, Existence existence) {
    RETURN_IF_ERROR(CheckId(patch.id()));
    return Write({Kind::kMaterial, patch.id()}, "material", patch.material(), patch.clear(),
                 existence);
  }

  absl::Status Write(const Key& key, const char* field, const Message& patch, const Paths& clear,
                     Existence existence) {
    if (existence == Existence::kMustExist)
      RETURN_IF_ERROR(transaction_.lookup().Require("id", key).status());
    const Record* base = transaction_.Find(key).get();
    if (base != nullptr && existence == Existence::kMustBeNew) {
      return wire::Error(v1::REASON_ALREADY_EXISTS, Describe(key) + " exists already");
    }
    RecordEdit edit{.patch = patch, .revision = transaction_.position().revision};
    for (int i = 0; i < clear.size(); ++i) {
      absl::StatusOr<FieldPath> path = FieldPath::Parse(patch.GetDescriptor(), clear[i]);
      if (path.ok() && key.kind == Kind::kSettings && !IsSetting(path->outermost())) {
        path =
            wire::Error(v1::REASON_INVALID_VALUE, "nodes and materials have their own operations");
      }
      if (!path.ok()) return wire::InField(fmt::format("clear[{}]", i), path.status());
      edit.clear.push_back(*std::move(path));
    }
    absl::StatusOr<RecordRef> record = BuildRecord(base, edit, cache_);
    if (!record.ok()) return wire::InField(field, record.status());
    transaction_.Stage(key, *std::move(record));
    return absl::OkStatus();
  }

  absl::Status Move(const v1::Poses& poses) {
    RETURN_IF_ERROR(CheckPoses(poses));
    for (int i = 0; i < poses.ids_size(); ++i) {
      const Key key{Kind::kNode, poses.ids(i)};
      const Record* node = transaction_.Find(key).get();
      if (node == nullptr)
        return transaction_.lookup().Require(fmt::format("ids[{}]", i), key).status();
      ASSIGN_OR_RETURN(RecordRef moved, Moved(*node, poses, i, transaction_.position(), limits_));
      transaction_.Stage(key, std::move(moved));
    }
    return absl::OkStatus();
  }

  // Moving a node's particles moves the node.
  absl::Status MoveEmitter(const v1::ControlParticles& control) {
    if ((!control.has_move() && !control.has_jump()) ||
        transaction_.Find({Kind::kNode, control.id()}) == nullptr)
      return absl::OkStatus();
    const v1::Vec3& to = control.has_move() ? control.move() : control.jump();
    v1::Poses poses;
    poses.add_ids(control.id());
    for (const double number : {to.x(), to.y(), to.z()}) poses.add_positions(number);
    return Move(poses);
  }

  template <typename Edit>
  absl::Status EditInstances(const Edit& edit) {
    const Key key{Kind::kNode, edit.id()};
    ASSIGN_OR_RETURN(const RecordRef node, transaction_.lookup().Require("id", key, "instances"));
    ASSIGN_OR_RETURN(RecordRef edited, Edited(*node, edit, transaction_.position().revision));
    transaction_.Stage(key, std::move(edited));
    return absl::OkStatus();
  }

  absl::Status Rewrite(const v1::WriteVertices& edit) {
    const Key key{Kind::kNode, edit.id()};
    ASSIGN_OR_RETURN(const RecordRef node, transaction_.lookup().Require("id", key, "mesh"));
    ASSIGN_OR_RETURN(RecordRef edited,
                     Rewritten(*node, edit.range(), transaction_.position().revision, cache_));
    transaction_.Stage(key, std::move(edited));
    return absl::OkStatus();
  }

  absl::Status Delete(const Key& key, bool cascade) {
    RETURN_IF_ERROR(transaction_.lookup().Require("id", key).status());
    // The nodes of its model's parts go with it, as the parts do.
    const std::vector<std::string> parts =
        cascade ? std::vector<std::string>() : PartsWithNodes(transaction_.Find(key).get());
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
      const Key made{Kind::kNode, IdOfPartNode(key.id, *part)};
      if (transaction_.Find(made) != nullptr)
        RETURN_IF_ERROR(InPartNode(made.id, Delete(made, false)));
    }
    for (std::vector<Key> doomed = {key}; !doomed.empty();) {
      const Key next = std::move(doomed.back());
      doomed.pop_back();
      const std::vector<Key> children =
          next.kind == Kind::kNode ? transaction_.ChildrenOf(next) : std::vector<Key>();
      if (!children.empty() && !cascade) {
        return wire::Error(
            v1::REASON_HAS_CHILDREN,
            fmt::format("it has children, such as {}; set cascade to delete them too",
                        wire::Quoted(std::ranges::min(children, {}, &Key::id).id)));
      }
      // A deleted node is nobody's child, so this ends even on a cycle that the commit made.
      transaction_.Stage(next, nullptr);
      doomed.insert(doomed.end(), children.begin(), children.end());
    }
    return absl::OkStatus();
  }

  void Clear() {
    transaction_.head().ForEachKey([&](const Key& key) { transaction_.Stage(key, nullptr); });
    for (const auto& [key, staged] : transaction_.staged()) transaction_.Stage(key, nullptr);
    transaction_.Stage(
        Key{}, std::make_shared<const Record>(DefaultSettings(transaction_.position().revision)));
  }

  Transaction& transaction_;
  const Limits& limits_;
  assets::AssetCache& cache_;
  std::vector<std::string>& warnings_;
};

}  // namespace

absl::Status WriteRecords(const v1::Operation& operation, Transaction& transaction,
                          const Services& services, std::vector<std::string>& warnings) {
  return RecordWriter(transaction, services, warnings).Apply(operation);
}

}  // namespace scenecast::scene
