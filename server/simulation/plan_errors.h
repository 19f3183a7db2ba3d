// Says where in a commit a system's plan has failed.
#pragma once

#include "server/transaction/operation_errors.h"
#include "server/transaction/transaction.h"
#include "wire/status/errors.h"

namespace scenecast::scene {

// As InOperation. It also names the node, if the operation wrote only a node that it depends on.
inline absl::Status InOperationOnNode(const v1::CommitRequest& request,
                                      const Transaction& transaction, const std::string& id,
                                      int operation, const absl::Status& status) {
  const Key key{Kind::kNode, id};
  if (transaction.staged().contains(key)) return InOperation(request, operation, id, status);
  return InOperation(request, operation, wire::InContext(Describe(key), status));
}

}  // namespace scenecast::scene
