// What the components of markers.proto have in common.
#pragma once

#include "scenecast/v1/markers.pb.h"
#include "server/components/drawables/drawable.h"

namespace scenecast::scene {

// Unlit. With no vertices it draws nothing.
absl::StatusOr<Drawable> MarkerOf(assets::Geometry geometry);

// Empty, with the memory for that many vertices and indices.
absl::StatusOr<assets::Geometry> ReserveMarker(assets::Topology topology,
                                               const assets::GeometrySize& size,
                                               assets::AssetCache& cache);

// Linear, from 0xRRGGBB.
glm::vec4 UnpackColor(uint32_t rgb);

// Nothing if it has a NaN.
std::optional<glm::vec3> VectorAt(const google::protobuf::RepeatedField<float>& numbers, int index);

// Of a PointCloud or a Polyline.
template <typename Message>
void TakeStrokeWidth(const Message& message, float default_pixels, assets::Geometry& geometry) {
  geometry.width = message.has_pixels() ? message.pixels() : default_pixels;
  geometry.world_width = message.metres();
  if (message.has_metres()) geometry.width = 1;
}

}  // namespace scenecast::scene
