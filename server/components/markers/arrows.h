// The markers that are made of arrows.
#pragma once

#include "server/components/markers/marker.h"

namespace scenecast::scene {

absl::StatusOr<Drawable> CompileArrows(const v1::Arrows& arrows, assets::AssetCache& cache);
absl::StatusOr<Drawable> CompileAxes(const v1::Axes& axes, assets::AssetCache& cache);

}  // namespace scenecast::scene
