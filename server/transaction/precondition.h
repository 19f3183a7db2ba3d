// The conditions of a commit.
#pragma once

#include "scenecast/v1/operation.pb.h"
#include "server/model/head.h"
#include "server/model/position.h"
#include "server/model/record.h"

namespace scenecast::scene {

// PRECONDITION_FAILED if it does not hold for `head`, which stands at `position`.
absl::Status CheckPrecondition(const v1::Precondition& condition, const Head& head,
                               const Position& position);

// PRECONDITION_FAILED unless `since` is a past position of this epoch, not before `last_write`.
absl::Status CheckUnchanged(const std::string& subject, uint64_t last_write, const Position& since,
                            const Position& position);

}  // namespace scenecast::scene
