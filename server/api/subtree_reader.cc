#include "server/api/subtree_reader.h"

#include "server/transaction/edit_scope.h"
#include "server/transaction/operation_errors.h"
#include "server/transaction/operations.h"
#include "wire/status/errors.h"

namespace scenecast::api {
namespace {

absl::Status OutsideSubtree(const std::string& root, const std::string& what) {
  return wire::Error(v1::REASON_PERMISSION_DENIED,
                     fmt::format("the token may read only the subtree of {}, and so may not use {}",
                                 wire::Quoted(root), what));
}

// Those that it reads or changes. The settings stand for the whole scene.
std::vector<scene::Key> KeysOf(const v1::Operation& operation) {
  using scene::Kind;
  if (operation.has_update_scene() || operation.has_clear_scene() || scene::Restores(operation))
    return {{}};
  std::vector<scene::Key> keys;
  for (const std::string& id : operation.move_nodes().ids()) keys.push_back({Kind::kNode, id});
  const google::protobuf::FieldDescriptor* kind = scene::KindOf(operation);
  const auto* id = kind != nullptr ? kind->message_type()->FindFieldByName("id") : nullptr;
  if (id == nullptr) return keys;
  const auto& body = v1::Operation::GetReflection()->GetMessage(operation, kind);
  keys.push_back({kind->name().ends_with("_material") ? Kind::kMaterial : Kind::kNode,
                  body.GetReflection()->GetString(body, id)});
  return keys;
}

absl::Status CheckKey(const std::string& root, const scene::Key& key, const scene::Finder& find) {
  const bool allowed = key.kind == scene::Kind::kNode
                           ? find(key) == nullptr || scene::IsWithin(root, key.id, find)
                           : scene::IsMaterialOf(root, key);
  return allowed ? absl::OkStatus() : OutsideSubtree(root, scene::Describe(key));
}

bool RefersTo(const scene::Record& record, const scene::Key& target) {
  return std::ranges::any_of(record.components, [&](const auto& component) {
    return std::ranges::count(component->source->references, target, &scene::Reference::target) > 0;
  });
}

}  // namespace

absl::Status CheckNamesOnlySubtree(const std::string& root, const v1::CommitRequest& request,
                                   const scene::Finder& find) {
  for (int i = 0; i < request.preconditions_size(); ++i) {
    const v1::Precondition& condition = request.preconditions(i);
    scene::Key key;
    if (condition.has_node()) key = {scene::Kind::kNode, condition.node()};
    if (condition.has_material()) key = {scene::Kind::kMaterial, condition.material()};
    RETURN_IF_ERROR(
        wire::InContext(fmt::format("preconditions[{}]", i), CheckKey(root, key, find)));
  }
  for (int i = 0; i < request.operations_size(); ++i) {
    for (const scene::Key& key : KeysOf(request.operations(i)))
      RETURN_IF_ERROR(scene::InOperation(request, i, CheckKey(root, key, find)));
  }
  return absl::OkStatus();
}

absl::Status CheckRefersOnlyToSubtree(const std::string& root, const v1::CommitRequest& request,
                                      const scene::Transaction& transaction) {
  const scene::Finder find = transaction.lookup().find;
  for (const auto& [key, staged] : transaction.staged()) {
    if (staged.after == nullptr || staged.consequence) continue;
    for (const auto& component : staged.after->components) {
      for (const scene::Reference& reference : component->source->references) {
        // A material's ID gives nothing of it away.
        if (reference.target.kind == scene::Kind::kNode &&
            (staged.before == nullptr || !RefersTo(*staged.before, reference.target)))
          RETURN_IF_ERROR(scene::InOperation(request, staged.operation,
                                             CheckKey(root, reference.target, find)));
      }
    }
  }
  return absl::OkStatus();
}

absl::Status WithoutOtherNames(const absl::Status& failure) {
  v1::Error error = wire::ToError(failure);
  if (!absl::IsNotFound(failure) && error.reason() != v1::REASON_IN_USE &&
      error.reason() != v1::REASON_MISSING_COMPONENT && error.reason() != v1::REASON_UNDO_CONFLICT)
    return failure;
  error.set_message(
      fmt::format("{}{}{}; the token may read only a subtree, so the server says no more",
                  error.has_operation() ? fmt::format("operation {}: ", error.operation()) : "",
                  error.field().empty() ? "" : error.field() + ": ", wire::ReasonName(failure)));
  return wire::FromError(error);
}

}  // namespace scenecast::api
