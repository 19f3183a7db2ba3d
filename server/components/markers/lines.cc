#include "server/components/markers/lines.h"

#include "server/components/cameras/camera.h"
#include "server/model/packed_lists.h"
#include "server/model/values.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// A shorter one has no direction in floats.
constexpr float kShortestSegment = 1e-15F;

struct PathPoint {
  glm::vec3 position;
  glm::vec4 color;
};

void AddPath(std::vector<PathPoint> path, bool closed, assets::Geometry& geometry) {
  // One that ends where it began is closed already.
  if (path.size() > 2 &&
      glm::distance(path.front().position, path.back().position) <= kShortestSegment) {
    path.pop_back();
    closed = true;
  }
  const size_t points = path.size();
  closed = closed && points > 2;
  const size_t segments = closed ? points : std::max<size_t>(points, 1) - 1;
  const auto way = [&](size_t segment) {
    return glm::normalize(path[(segment + 1) % points].position - path[segment % points].position);
  };
  for (size_t i = 0; i < segments; ++i) {
    const size_t before = closed || i > 0 ? i + points - 1 : i;
    const size_t after = closed || i + 1 < segments ? i + 1 : i;
    for (const auto& [point, neighbour] :
         {std::pair(i, before), std::pair((i + 1) % points, after)}) {
      geometry.positions.push_back(path[point].position);
      geometry.colors.push_back(path[point].color);
      geometry.tangents.emplace_back(way(neighbour), 1);
    }
  }
}

}  // namespace

absl::StatusOr<Drawable> CompilePolyline(const v1::Polyline& polyline, assets::AssetCache& cache) {
  const int count = polyline.positions_size() / 3;
  RETURN_IF_ERROR(CheckCoverage({{{"colors", polyline.colors_size(), 1}}}, count, "points"));
  const uint64_t ends = uint64_t{2} * count;
  ASSIGN_OR_RETURN(assets::Geometry geometry,
                   ReserveMarker(assets::Topology::kLines, {ends, ends}, cache));
  TakeStrokeWidth(polyline, 2, geometry);
  geometry.mitred = true;
  std::vector<PathPoint> path;
  for (int i = 0; i <= count; ++i) {
    const std::optional<glm::vec3> point =
        i < count ? VectorAt(polyline.positions(), i) : std::nullopt;
    if (!point) {
      AddPath(std::exchange(path, {}), polyline.closed(), geometry);
    } else if (path.empty() || glm::distance(path.back().position, *point) > kShortestSegment) {
      path.push_back(
          {*point, polyline.colors().empty() ? glm::vec4(1) : UnpackColor(polyline.colors(i))});
    }
  }
  return MarkerOf(std::move(geometry));
}

absl::StatusOr<Drawable> CompileGrid(const v1::Grid& grid, assets::AssetCache& cache) {
  const auto cells = static_cast<int>(FIELD_OR(grid, cells, 5));
  const float spacing = FIELD_OR(grid, spacing, 1);
  const uint64_t ends = uint64_t{8} * cells + 4;
  ASSIGN_OR_RETURN(assets::Geometry geometry,
                   ReserveMarker(assets::Topology::kLines, {ends, ends}, cache));
  for (int i = -cells; i <= cells; ++i) {
    for (const glm::ivec2 end : {glm::ivec2(i, -cells), {i, cells}, {-cells, i}, {cells, i}})
      geometry.positions.push_back(glm::vec3(end.x, 0, end.y) * spacing);
  }
  geometry.colors.assign(ends, COLOR_OR(grid, color, 0x808080ff));
  geometry.width = FIELD_OR(grid, pixels, 1);
  ASSIGN_OR_RETURN(Drawable marker, MarkerOf(std::move(geometry)));
  marker.upright = UpAxis::Of(grid.upright());
  return marker;
}

absl::StatusOr<Frustum> CompileFrustum(const v1::Frustum& message) {
  // In units of the picture, from its top left corner.
  const auto at = [](float right, float down) { return glm::vec3(right, down, 1); };
  const std::array corners = {at(0, 0), at(1, 0), at(1, 1), at(0, 1)};
  assets::Geometry geometry;
  geometry.topology = assets::Topology::kLines;
  geometry.positions = {at(0.3, 0), at(0.5, -0.2), at(0.5, -0.2), at(0.7, 0)};
  for (size_t i = 0; i < corners.size(); ++i)
    geometry.positions.insert(geometry.positions.end(), {glm::vec3(0), corners.at(i), corners.at(i),
                                                         corners.at((i + 1) % 4)});
  geometry.colors.assign(geometry.positions.size(), COLOR_OR(message, color, 0xffffffff));
  geometry.width = FIELD_OR(message, pixels, 1);
  Frustum frustum;
  ASSIGN_OR_RETURN(static_cast<Drawable&>(frustum), MarkerOf(std::move(geometry)));
  frustum.marks_origin = true;
  if (message.has_length()) frustum.length = message.length();
  if (message.has_aspect()) frustum.aspect = message.aspect();
  return frustum;
}

glm::dmat4 Frustum::NodeFromModel(const Record& node) const {
  const Camera& camera = *node.Find<Camera>();
  glm::dvec2 extent = 2.0 * camera.HalfExtentAt(1, {1, 1}) * glm::dvec2(aspect, 1);
  glm::dvec2 corner = -extent / 2.0;
  if (const std::optional<wire::LensModel>& lens = camera.intrinsics) {
    extent = lens->size / lens->focal_length;
    corner = -lens->principal_point / lens->focal_length;
  }
  return glm::mat3_cast(camera.node_from_camera) *
         glm::dmat3(extent.x, 0, 0, 0, -extent.y, 0, corner.x, -corner.y, -1) * length;
}

absl::Status Frustum::CheckNode(const Record& node) const {
  const auto* camera = node.Find<Camera>();
  if (camera != nullptr && !camera->orthographic_height) return absl::OkStatus();
  return wire::FieldError(v1::REASON_MISSING_COMPONENT, "node.frustum",
                          "is set, but the node has no camera with perspective");
}

}  // namespace scenecast::scene
