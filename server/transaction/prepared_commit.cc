#include "server/transaction/prepared_commit.h"

#include "server/base/call/call_scope.h"
#include "server/model/field_rules.h"
#include "server/transaction/operation_errors.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

absl::Status PrepareOperation(const v1::CommitRequest& request, int index,
                              assets::AssetCache& cache, PreparedCommit& prepared) {
  const v1::Operation& operation = request.operations(index);
  RETURN_IF_ERROR(CheckNoUnknownFields(operation));
  const FieldDescriptor* kind = KindOf(operation);
  if (kind == nullptr) return wire::FieldError(v1::REASON_INVALID_VALUE, "kind", "is missing");
  const Message& body = v1::Operation::GetReflection()->GetMessage(operation, kind);
  RETURN_IF_ERROR(CheckFields(body));
  Dependencies dependencies;
  RETURN_IF_ERROR(CollectDependencies(body, cache, dependencies, Origin::kClient));
  if (!dependencies.converted.empty()) {
    if (prepared.converted == nullptr)
      prepared.converted = std::make_shared<v1::CommitRequest>(request);
    AddConversions(dependencies, *prepared.converted->mutable_operations(index));
  }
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
  if (request.has_timestamp()) {
    v1::CommitRequest stamped;
    *stamped.mutable_timestamp() = request.timestamp();
    RETURN_IF_ERROR(CheckFields(stamped));
  }
  for (int i = 0; i < request.preconditions_size(); ++i) {
    if (const absl::Status status = CheckFields(request.preconditions(i)); !status.ok()) {
      return wire::InField(fmt::format("preconditions[{}]", i), status);
    }
  }
  PreparedCommit prepared;
  for (int i = 0; i < request.operations_size(); ++i) {
    RETURN_IF_ERROR(CheckCancelled());
    RETURN_IF_ERROR(InOperation(request, i, PrepareOperation(request, i, cache, prepared)));
  }
  return prepared;
}

}  // namespace scenecast::scene
