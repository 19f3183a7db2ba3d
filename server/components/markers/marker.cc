#include "server/components/markers/marker.h"

#include "server/assets/srgb.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {

absl::StatusOr<Drawable> MarkerOf(assets::Geometry geometry) {
  static const auto kUnlit =
      std::make_shared<const assets::Surface>(assets::Surface{.unlit = true});
  assets::Model model;
  if (!geometry.positions.empty()) {
    ASSIGN_OR_RETURN(assets::GeometryRef finished, assets::Finish(std::move(geometry)));
    model.primitives.push_back({.geometry = std::move(finished), .surface = kUnlit});
  }
  Drawable marker;
  marker.type = Drawable::Type::kMarker;
  marker.model = assets::Share(std::move(model));
  return marker;
}

absl::StatusOr<assets::Geometry> ReserveMarker(assets::Topology topology,
                                               const assets::GeometrySize& size,
                                               assets::AssetCache& cache) {
  assets::Geometry geometry;
  geometry.topology = topology;
  ASSIGN_OR_RETURN(geometry.lease,
                   assets::GeometryTally(cache.limits(), cache.memory()).Reserve(size));
  geometry.positions.reserve(size.vertices);
  return geometry;
}

glm::vec4 UnpackColor(uint32_t rgb) {
  const auto& levels = assets::LinearLevels();
  return {levels.at(rgb >> 16 & 255), levels.at(rgb >> 8 & 255), levels.at(rgb & 255), 1};
}

std::optional<glm::vec3> VectorAt(const google::protobuf::RepeatedField<float>& numbers,
                                  int index) {
  const glm::vec3 vector(numbers[3 * index], numbers[3 * index + 1], numbers[3 * index + 2]);
  return glm::any(glm::isnan(vector)) ? std::nullopt : std::optional(vector);
}

}  // namespace scenecast::scene
