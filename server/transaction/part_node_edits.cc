#include "server/transaction/part_node_edits.h"

#include "server/components/drawables/drawable.h"
#include "server/components/parts/part_nodes.h"
#include "wire/protocol/patches.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// Empty if it has no model.
v1::Model ModelFieldsOf(const Record* node) {
  v1::Node held;
  if (node != nullptr && node->HasComponent("model")) BodyOf(*node)->WriteTo(held);
  return held.model();
}

// By part. A node that was copied from another scene may list parts that have no extras.
std::map<std::string, PartNode> EarlierPartNodes(const std::string& id, const Record* before) {
  std::map<std::string, PartNode> earlier;
  for (const std::string& part : PartsWithNodes(before)) earlier[part] = {};
  if (earlier.empty()) return earlier;
  for (PartNode& made :
       PartNodesOf(id, *before, HighestLimits()).value_or(std::vector<PartNode>())) {
    if (const auto listed = earlier.find(made.part); listed != earlier.end())
      listed->second = std::move(made);
  }
  return earlier;
}

// False if nothing differs. `patch` starts with the whole node.
bool ReduceToChanges(const PartNode& earlier, const PartNode& made, v1::NodePatch& patch) {
  for (std::string& path : wire::ReduceToPatch(earlier.node, *patch.mutable_node()))
    patch.add_clear(std::move(path));
  // Writing its parent puts a body back where its part now is.
  if (earlier.model_from_part != made.model_from_part)
    patch.mutable_node()->set_parent(made.node.parent());
  return patch.node().ByteSizeLong() > 0 || !patch.clear().empty();
}

}  // namespace

std::vector<std::string> PartsWithNodes(const Record* node) {
  const Drawable* body = node != nullptr ? BodyOf(*node) : nullptr;
  std::vector<std::string> parts;
  if (body == nullptr || body->model->whole == nullptr) return parts;
  for (const assets::ModelPart& part : body->model->parts) {
    if (part.has_node) parts.push_back(part.name);
  }
  return parts;
}

bool RenewsPartNodes(const v1::NodePatch& patch) {
  const auto is_in_model = [](const std::string& path) {
    return (path + ".").starts_with("model.");
  };
  return patch.node().model().part_nodes().empty() &&
         (patch.node().has_model() || std::ranges::any_of(patch.clear(), is_in_model));
}

absl::StatusOr<PartNodeEdits> PlanPartNodes(const v1::NodePatch& patch, const Record* before,
                                            const Transaction& transaction, const Limits& limits) {
  const Record& owner = *transaction.Find({Kind::kNode, patch.id()});
  std::map<std::string, PartNode> earlier = EarlierPartNodes(patch.id(), before);
  const v1::Model fields = ModelFieldsOf(&owner);
  // A model that was stored with no nodes gets none from a change to its other fields.
  const bool rereads = patch.node().model().has_asset() || patch.node().model().extras() ||
                       std::ranges::count(patch.clear(), "model.extras") > 0;
  std::vector<PartNode> wanted;
  if (fields.has_asset() && !fields.has_part() && (!fields.has_extras() || fields.extras()) &&
      (rereads || !earlier.empty())) {
    ASSIGN_OR_RETURN(wanted, PartNodesOf(patch.id(), owner, limits));
  }
  PartNodeEdits edits;
  std::set<std::string> kept;
  for (const PartNode& made : wanted) {
    edits.parts.push_back(made.part);
    kept.insert(made.part);
    v1::NodePatch write;
    write.set_id(IdOfPartNode(patch.id(), made.part));
    *write.mutable_node() = made.node;
    const bool exists = transaction.Find({Kind::kNode, write.id()}) != nullptr;
    const auto old = earlier.find(made.part);
    if (old == earlier.end() && exists)
      return wire::Error(v1::REASON_ALREADY_EXISTS,
                         fmt::format("its part {} needs the ID {}, which another node has",
                                     wire::Quoted(made.part), wire::Quoted(write.id())));
    // One that a client has deleted comes back with the file.
    if (exists ? ReduceToChanges(old->second, made, write) : rereads || old == earlier.end())
      edits.writes.push_back(std::move(write));
  }
  const std::vector<std::string> listed = PartsWithNodes(before);
  for (auto part = listed.rbegin(); part != listed.rend(); ++part) {
    std::string id = IdOfPartNode(patch.id(), *part);
    if (!kept.contains(*part) && transaction.Find({Kind::kNode, id}) != nullptr)
      edits.deletions.push_back(std::move(id));
  }
  return edits;
}

}  // namespace scenecast::scene
