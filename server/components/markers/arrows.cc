#include "server/components/markers/arrows.h"

#include "server/components/node/placement.h"
#include "server/model/packed_lists.h"
#include "server/model/values.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {
namespace {

constexpr uint32_t kArrowSides = 10;
constexpr uint32_t kArrowRings = 5;

void AddArrow(const glm::vec3& tail, const glm::vec3& vector, float radius,
              assets::Geometry& geometry) {
  const float length = glm::length(vector);
  const float neck = length - std::min(8 * radius, length / 2);
  // The radius and the height of each.
  const std::array<glm::vec2, kArrowRings> rings = {
      {{0, 0}, {radius, 0}, {radius, neck}, {2.5F * radius, neck}, {0, length}}};
  const glm::quat rotation(FacingRotation(-vector));
  const auto first = static_cast<uint32_t>(geometry.positions.size());
  for (uint32_t i = 0; i < kArrowRings * kArrowSides; ++i) {
    const glm::vec2& ring = rings.at(i / kArrowSides);
    const float angle = glm::two_pi<float>() * static_cast<float>(i % kArrowSides) / kArrowSides;
    geometry.positions.push_back(
        tail + rotation * glm::vec3(ring.x * std::cos(angle), ring.x * std::sin(angle), ring.y));
    if (i < kArrowSides) continue;
    const uint32_t here = first + i;
    const uint32_t next = here - i % kArrowSides + (i + 1) % kArrowSides;
    geometry.indices.insert(geometry.indices.end(), {here - kArrowSides, next - kArrowSides, next,
                                                     here - kArrowSides, next, here});
  }
}

}  // namespace

absl::StatusOr<Drawable> CompileArrows(const v1::Arrows& arrows, assets::AssetCache& cache) {
  const int count = arrows.vectors_size() / 3;
  RETURN_IF_ERROR(
      CheckCoverage({{{"origins", arrows.origins_size(), 3}, {"colors", arrows.colors_size(), 1}}},
                    count, "arrows"));
  const uint64_t vertices = uint64_t{kArrowRings} * kArrowSides * count;
  ASSIGN_OR_RETURN(assets::Geometry geometry,
                   ReserveMarker(assets::Topology::kTriangles, {vertices, 6 * vertices}, cache));
  for (int i = 0; i < count; ++i) {
    const std::optional<glm::vec3> vector = VectorAt(arrows.vectors(), i);
    const std::optional<glm::vec3> tail =
        arrows.origins().empty() ? glm::vec3(0) : VectorAt(arrows.origins(), i);
    if (!vector || !tail || !(glm::length(*vector) > 0)) continue;
    AddArrow(*tail, *vector, FIELD_OR(arrows, radius, glm::length(*vector) / 40), geometry);
    geometry.colors.resize(geometry.positions.size(),
                           arrows.colors().empty() ? glm::vec4(1) : UnpackColor(arrows.colors(i)));
  }
  return MarkerOf(std::move(geometry));
}

absl::StatusOr<Drawable> CompileAxes(const v1::Axes& axes, assets::AssetCache& cache) {
  v1::Arrows arrows;
  for (int i = 0; i < 9; ++i) arrows.add_vectors(i % 4 == 0 ? FIELD_OR(axes, length, 1) : 0);
  for (const uint32_t color : {0xf03030, 0x30d030, 0x3060ff}) arrows.add_colors(color);
  absl::StatusOr<Drawable> drawable = CompileArrows(arrows, cache);
  if (drawable.ok()) drawable->marks_origin = true;
  return drawable;
}

}  // namespace scenecast::scene
