#include "server/components/markers/point_cloud.h"

#include "server/assets/srgb.h"
#include "server/model/packed_lists.h"
#include "server/model/values.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

constexpr int kMapLevels = 256;

std::array<glm::vec4, kMapLevels> LevelsOf(v1::ColorMap map) {
  // Evenly spaced samples of Matplotlib's viridis and Google's Turbo.
  std::vector<uint32_t> stops = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
  if (map == v1::COLOR_MAP_TURBO)
    stops = {0x30123b, 0x466be3, 0x28bbec, 0x31f299, 0xa2fc3c,
             0xedd03a, 0xfb8022, 0xd23105, 0x7a0403};
  if (map == v1::COLOR_MAP_GREY) stops = {0, 0xffffff};
  const auto stop = [&](size_t i) {
    return glm::vec4(stops[i] >> 16, stops[i] >> 8 & 255, stops[i] & 255, 255) / 255.0F;
  };
  std::array<glm::vec4, kMapLevels> levels{};
  for (size_t i = 0; i < levels.size(); ++i) {
    const float place = static_cast<float>(i * (stops.size() - 1)) / (kMapLevels - 1);
    const size_t below = std::min(static_cast<size_t>(place), stops.size() - 2);
    levels.at(i) = assets::LinearFromSrgb(
        glm::mix(stop(below), stop(below + 1), place - static_cast<float>(below)));
  }
  return levels;
}

std::vector<glm::vec4> MappedColors(const std::vector<float>& values, const v1::PointCloud& cloud) {
  const auto levels = LevelsOf(cloud.color_map());
  const auto [least, greatest] = std::ranges::minmax(values);
  const double first = FIELD_OR(cloud, min, least);
  const double range = std::max(FIELD_OR(cloud, max, greatest) - first, 1e-30);
  std::vector<glm::vec4> colors;
  colors.reserve(values.size());
  for (const float value : values)
    colors.push_back(
        levels.at(std::lround(std::clamp((value - first) / range, 0.0, 1.0) * (kMapLevels - 1))));
  return colors;
}

absl::Status CheckCloud(const v1::PointCloud& cloud) {
  const bool by_place = cloud.color_by() != v1::COLOR_BY_UNSPECIFIED;
  const bool mapped = by_place || !cloud.values().empty();
  const auto refuse = [](const char* field, const char* problem) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, field, problem);
  };
  if ((mapped && !cloud.colors().empty()) || (by_place && !cloud.values().empty()))
    return refuse(by_place ? "color_by" : "values",
                  "is set; give only one of colors, values and color_by");
  if (!mapped && !cloud.positions().empty() &&
      (cloud.has_color_map() || cloud.has_min() || cloud.has_max()))
    return refuse("color_map", "or its range is set; it needs values or color_by");
  if (cloud.has_min() && cloud.has_max() && cloud.max() <= cloud.min())
    return refuse("max", "must be above min");
  return CheckCoverage({{{"colors", cloud.colors_size(), 1}, {"values", cloud.values_size(), 1}}},
                       cloud.positions_size() / 3, "points");
}

}  // namespace

absl::StatusOr<Drawable> CompilePointCloud(const v1::PointCloud& cloud, assets::AssetCache& cache) {
  RETURN_IF_ERROR(CheckCloud(cloud));
  const int count = cloud.positions_size() / 3;
  const auto size = static_cast<uint64_t>(count);
  ASSIGN_OR_RETURN(assets::Geometry geometry,
                   ReserveMarker(assets::Topology::kPoints, {size, size}, cache));
  TakeStrokeWidth(cloud, 3, geometry);
  std::vector<float> values;
  for (int i = 0; i < count; ++i) {
    const std::optional<glm::vec3> point = VectorAt(cloud.positions(), i);
    if (!point || (!cloud.values().empty() && std::isnan(cloud.values(i)))) continue;
    geometry.positions.push_back(*point);
    if (!cloud.colors().empty()) geometry.colors.push_back(UnpackColor(cloud.colors(i)));
    if (!cloud.values().empty()) values.push_back(cloud.values(i));
    if (const v1::ColorBy by = cloud.color_by(); by != v1::COLOR_BY_UNSPECIFIED)
      values.push_back(by == v1::COLOR_BY_DISTANCE ? glm::length(*point)
                                                   : (*point)[by - v1::COLOR_BY_X]);
  }
  if (!values.empty()) geometry.colors = MappedColors(values, cloud);
  return MarkerOf(std::move(geometry));
}

}  // namespace scenecast::scene
