#include "server/transaction/operation_errors.h"

namespace scenecast::scene {

using google::protobuf::FieldDescriptor;

const FieldDescriptor* KindOf(const v1::Operation& operation) {
  return v1::Operation::descriptor()->FindFieldByNumber(operation.kind_case());
}

std::string SubjectOf(const v1::Operation& operation) {
  const FieldDescriptor* kind = KindOf(operation);
  const FieldDescriptor* id =
      kind == nullptr ? nullptr : kind->message_type()->FindFieldByName("id");
  if (id == nullptr) return "";
  const google::protobuf::Message& body =
      v1::Operation::GetReflection()->GetMessage(operation, kind);
  return wire::Quoted(body.GetReflection()->GetString(body, id));
}

absl::Status InOperation(const v1::CommitRequest& request, int index, const absl::Status& status) {
  if (status.ok()) return status;
  const v1::Operation& operation = request.operations(index);
  const FieldDescriptor* kind = KindOf(operation);
  const std::string subject = SubjectOf(operation);
  return wire::InOperation(index,
                           (kind == nullptr ? "of no known kind" : kind->name()) +
                               (subject.empty() ? "" : " ") + subject,
                           status);
}

absl::Status InOperation(const v1::CommitRequest& request, int index, const std::string& node,
                         const absl::Status& status) {
  if (status.ok()) return status;
  const v1::Operation& operation = request.operations(index);
  const v1::NodePatch& patch = operation.has_create_node()   ? operation.create_node()
                               : operation.has_update_node() ? operation.update_node()
                                                             : operation.upsert_node();
  const bool of_part = !patch.id().empty() && node.starts_with(patch.id() + ".");
  return InOperation(
      request, index,
      of_part ? wire::InField("node.model.asset", InPartNode(node, status)) : status);
}

absl::Status InPartNode(const std::string& id, const absl::Status& status) {
  if (status.ok()) return status;
  v1::Error error = wire::ToError(status);
  error.clear_field();
  return wire::InContext("the part's node " + wire::Quoted(id), wire::FromError(error));
}

}  // namespace scenecast::scene
