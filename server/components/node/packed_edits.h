// The operations that change a node without going through a patch. Each gives its next record.
#pragma once

#include "scenecast/v1/operation.pb.h"
#include "server/base/limits/limits.h"
#include "server/model/position.h"
#include "server/model/record.h"

namespace scenecast::scene {

// What the fields of `poses` must meet together.
absl::Status CheckPoses(const v1::Poses& poses);

// `node` with pose number `index` of the checked `poses`, in a commit that makes `position`.
absl::StatusOr<RecordRef> Moved(const Record& node, const v1::Poses& poses, int index,
                                const Position& position, const Limits& limits);

// `node` has instances.
absl::StatusOr<RecordRef> Edited(const Record& node, const v1::WriteInstances& edit,
                                 uint64_t revision);
absl::StatusOr<RecordRef> Edited(const Record& node, const v1::RemoveInstances& edit,
                                 uint64_t revision);

}  // namespace scenecast::scene
