// Says which operation of a commit a failure belongs to.
#pragma once

#include "scenecast/v1/commit.pb.h"
#include "wire/status/errors.h"

namespace scenecast::scene {

// Its field of Operation. Null if it is of no known kind.
const google::protobuf::FieldDescriptor* KindOf(const v1::Operation& operation);

// The quoted ID that it is about, or empty.
std::string SubjectOf(const v1::Operation& operation);

// Puts the operation in front of a failure, as in `operations[2] update_node "crate"`.
absl::Status InOperation(const v1::CommitRequest& request, int index, const absl::Status& status);
// The same for a failure of a node that the operation wrote, which may be that of a model's part.
absl::Status InOperation(const v1::CommitRequest& request, int index, const std::string& node,
                         const absl::Status& status);

// Names the node that a model's part has, in a failure that is then of no field.
absl::Status InPartNode(const std::string& id, const absl::Status& status);

}  // namespace scenecast::scene
