// The point cloud component.
#pragma once

#include "server/components/markers/marker.h"

namespace scenecast::scene {

absl::StatusOr<Drawable> CompilePointCloud(const v1::PointCloud& cloud, assets::AssetCache& cache);

}  // namespace scenecast::scene
