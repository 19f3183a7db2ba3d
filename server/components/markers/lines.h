// The markers that are made of lines: polylines, grids and frusta.
#pragma once

#include "server/components/markers/marker.h"

namespace scenecast::scene {

// It takes its shape from the node's camera.
struct Frustum : Drawable {
  double length = 0.3;
  double aspect = 4.0 / 3;

  glm::dmat4 NodeFromModel(const Record& node) const override;
  absl::Status CheckNode(const Record& node) const override;
};

absl::StatusOr<Drawable> CompilePolyline(const v1::Polyline& polyline, assets::AssetCache& cache);
absl::StatusOr<Drawable> CompileGrid(const v1::Grid& grid, assets::AssetCache& cache);
absl::StatusOr<Frustum> CompileFrustum(const v1::Frustum& message);

}  // namespace scenecast::scene
