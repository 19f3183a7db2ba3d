#include "server/transaction/edit_scope.h"

#include "server/components/node/placement.h"
#include "server/transaction/operation_errors.h"
#include "server/transaction/operations.h"
#include "server/transaction/transaction.h"

namespace scenecast::scene {
namespace {

bool Allows(const std::string& root, const Key& key, const Transaction::Staged& staged,
            const Transaction& transaction) {
  if (key.kind != Kind::kNode) return IsMaterialOf(root, key);
  if (key.id == root) {
    const auto place = [](const RecordRef& node) {
      const Traits& traits = *node->core<Placement>().traits;
      return std::tie(traits.parent, traits.parent_part);
    };
    return staged.before != nullptr && staged.after != nullptr &&
           place(staged.before) == place(staged.after) &&
           (staged.after->claim == nullptr || staged.after->claim->owner == 0 ||
            staged.after->claim == staged.before->claim);
  }
  const auto earlier = [&](const Key& above) { return transaction.head().Find(above); };
  return (staged.before == nullptr || IsWithin(root, key.id, earlier)) &&
         (staged.after == nullptr || IsWithin(root, key.id, transaction.lookup().find));
}

}  // namespace

bool IsWithin(const std::string& root, const std::string& id, const Finder& find) {
  for (Key above{Kind::kNode, id};;) {
    const RecordRef node = find(above);
    if (node == nullptr || above.id == root) return node != nullptr;
    above.id = node->core<Placement>().parent();
  }
}

bool IsMaterialOf(const std::string& root, const Key& key) {
  return key.kind == Kind::kMaterial && key.id.starts_with(root + ".");
}

absl::Status CheckWithin(const std::string& root, const v1::CommitRequest& request,
                         const Transaction& transaction) {
  const auto refuse = [&](int operation, const std::string& what) {
    return InOperation(
        request, operation,
        wire::Error(v1::REASON_PERMISSION_DENIED,
                    fmt::format("the token is for the subtree of {}, and may not do this to {}",
                                wire::Quoted(root), what)));
  };
  for (int i = 0; i < request.operations_size(); ++i) {
    const v1::Operation& operation = request.operations(i);
    if (operation.has_step()) return refuse(i, "the clock");
    if (operation.has_restore_live_state() ||
        (Restores(operation) && transaction.live_state() != nullptr))
      return refuse(i, "the scene's live state");
    if (operation.has_push() && !IsWithin(root, operation.push().id(), transaction.lookup().find))
      return refuse(i, Describe({Kind::kNode, operation.push().id()}));
    const std::string& node = operation.has_spawn_effect() ? operation.spawn_effect().follow()
                                                           : operation.control_particles().id();
    if ((operation.has_spawn_effect() || operation.has_control_particles()) &&
        !IsWithin(root, node, transaction.lookup().find))
      return refuse(i, "particles that are of no node in it");
  }
  for (const auto& [key, staged] : transaction.staged()) {
    if (!staged.consequence && !Allows(root, key, staged, transaction))
      return refuse(staged.operation, Describe(key));
  }
  return absl::OkStatus();
}

}  // namespace scenecast::scene
