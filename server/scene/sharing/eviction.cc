#include "server/scene/sharing/eviction.h"

#include "server/scene/placement.h"

namespace scenecast::scene {
namespace {

void ClearReferences(const Key& user, const Record& record, const std::string& target,
                     v1::CommitRequest& request) {
  for (const auto& part : record.parts) {
    for (const Reference& reference : part->source->references) {
      if (reference.target != Key{Kind::kNode, target}) continue;
      v1::Operation& operation = *request.add_operations();
      if (user.kind == Kind::kSettings) {
        operation.mutable_update_scene()->add_clear(part->PathOf(reference));
      } else {
        operation.mutable_update_node()->set_id(user.id);
        operation.mutable_update_node()->add_clear(part->PathOf(reference));
      }
    }
  }
}

}  // namespace

v1::CommitRequest Eviction(const Head& head, const Ledger& ledger, const Connections& connections) {
  const auto parent_of = [&](const std::string& id) {
    return head.Find({Kind::kNode, id})->core<Placement>().parent();
  };
  std::vector<std::string> pending;
  for (const auto& [owner, nodes] : ledger.owned()) {
    if (!connections.IsLive(owner)) pending.insert(pending.end(), nodes.begin(), nodes.end());
  }
  std::set<std::string> doomed;
  while (!pending.empty()) {
    const std::string id = std::move(pending.back());
    pending.pop_back();
    if (!doomed.insert(id).second) continue;
    for (const Key& user : ledger.UsersOfNode(id)) {
      if (user.kind == Kind::kNode && parent_of(user.id) == id) pending.push_back(user.id);
    }
  }
  v1::CommitRequest request;
  for (const std::string& id : doomed) {
    for (const Key& user : ledger.UsersOfNode(id)) {
      if (!doomed.contains(user.id)) ClearReferences(user, *head.Find(user), id, request);
    }
    if (doomed.contains(parent_of(id))) continue;
    v1::DeleteNode& deletion = *request.add_operations()->mutable_delete_node();
    deletion.set_id(id);
    deletion.set_cascade(true);
  }
  return request;
}

}  // namespace scenecast::scene
