#include "server/transaction/eviction.h"

#include "server/components/node/placement.h"
#include "server/components/physics/joint.h"
#include "server/model/field_rules.h"

namespace scenecast::scene {
namespace {

void ClearReferences(const Key& user, const Record& record, const std::string& target,
                     v1::CommitRequest& request) {
  for (const auto& component : record.components) {
    for (const Reference& reference : component->source->references) {
      if (reference.target != Key{Kind::kNode, target} || RuleOf(reference.field).weak()) continue;
      v1::Operation& operation = *request.add_operations();
      if (user.kind == Kind::kSettings) {
        operation.mutable_update_scene()->add_clear(component->PathOf(reference));
      } else {
        operation.mutable_update_node()->set_id(user.id);
        // With only its `to` cleared, a joint would fix its body to the world.
        const bool whole = dynamic_cast<const PhysicsJoint*>(component.get()) != nullptr;
        operation.mutable_update_node()->add_clear(whole ? component->field->name()
                                                         : component->PathOf(reference));
      }
    }
  }
}

std::string ParentOf(const std::string& id, const Head& head) {
  return head.Find({Kind::kNode, id})->core<Placement>().parent();
}

std::vector<std::string> SubtreeOf(const std::string& root, const Head& head,
                                   const SceneIndex& index) {
  std::vector<std::string> subtree = {root};
  for (size_t i = 0; i < subtree.size(); ++i) {
    for (const Key& user : index.UsersOfNode(subtree[i])) {
      if (user.kind == Kind::kNode && ParentOf(user.id, head) == subtree[i])
        subtree.push_back(user.id);
    }
  }
  return subtree;
}

}  // namespace

v1::CommitRequest Eviction(const Head& head, const SceneIndex& index,
                           const Connections& connections, Instant now) {
  std::set<std::string> doomed;
  for (const auto& [owner, nodes] : index.owned()) {
    if (connections.IsLive(owner)) continue;
    for (const std::string& root : nodes) {
      if (doomed.contains(root)) continue;
      const std::vector<std::string> subtree = SubtreeOf(root, head, index);
      const bool locked = std::ranges::any_of(subtree, [&](const std::string& id) {
        const Claim* claim = head.Find({Kind::kNode, id})->claim.get();
        return claim != nullptr && claim->locked_until > now &&
               connections.IsLive(claim->locked_by);
      });
      if (!locked) doomed.insert(subtree.begin(), subtree.end());
    }
  }
  v1::CommitRequest request;
  for (const std::string& id : doomed) {
    for (const Key& user : index.UsersOfNode(id)) {
      if (!doomed.contains(user.id)) ClearReferences(user, *head.Find(user), id, request);
    }
    if (doomed.contains(ParentOf(id, head))) continue;
    v1::DeleteNode& deletion = *request.add_operations()->mutable_delete_node();
    deletion.set_id(id);
    deletion.set_cascade(true);
  }
  return request;
}

}  // namespace scenecast::scene
