// Answers DescribeModel.
#pragma once

#include "scenecast/v1/parts.pb.h"
#include "server/scene/scene.h"

namespace scenecast::scene {

absl::StatusOr<v1::ModelInfo> DescribeModel(const Scene& scene,
                                            const v1::DescribeModelRequest& request);

}  // namespace scenecast::scene
