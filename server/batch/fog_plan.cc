#include "server/batch/fog_plan.h"

#include <glm/gtc/matrix_transform.hpp>

namespace scenecast::batch {
namespace {

// In one picture. The directional ones come first, and then the brightest.
constexpr size_t kMostFogLights = 32;
constexpr glm::vec3 kLightGrey(0.6F);

void AddFogVolumes(const scene::Replica& replica, const scene::Viewpoint& eye, bool has_fog,
                   FogPlan& plan) {
  for (const auto& [id, node] : replica.fixtures()) {
    const auto* volume = node->record->Find<scene::FogVolume>();
    if (volume == nullptr || !node->visible || (node->layers & eye.lens.layer_mask) == 0) continue;
    const glm::dmat4 shape = glm::translate(glm::dmat4(1), -eye.position) *
                             glm::scale(glm::dmat4(node->world_from_node), volume->size / 2.0);
    const float density = volume->density * node->opacity;
    if (density != 0 && assets::IsWithinReach(shape) && std::abs(glm::determinant(shape)) > 1e-24)
      plan.volumes.push_back(
          {volume, shape, density, has_fog ? volume->color : volume->color.value_or(kLightGrey)});
  }
}

void AddFogLights(const LightPlan& lights, const scene::Viewpoint& eye, FogPlan& plan) {
  const auto add = [&](const PlacedLight& light, std::optional<size_t> own) {
    if (light.fog_intensity * light.intensity <= 0 || (light.layer_mask & eye.lens.layer_mask) == 0)
      return;
    if (plan.lights.size() < kMostFogLights) {
      plan.lights.push_back({&light, own});
    } else {
      ++plan.dropped_lights;
    }
  };
  for (size_t i = 0; i < lights.own.size(); ++i) add(lights.own[i], i);
  for (const PlacedLight& light : lights.clustered) add(light, std::nullopt);
}

FroxelGrid GridOf(const CullView& view, scene::Quality quality) {
  struct Fineness {
    double pixels_in_a_column;
    double most_columns;
    uint32_t slices;
  };
  Fineness fineness{10, 128, 32};
  if (quality == scene::Quality::kDraft) fineness = {16, 80, 24};
  if (quality == scene::Quality::kBalanced) fineness = {6, 192, 48};
  if (quality == scene::Quality::kHigh) fineness = {3, 256, kMostFogSlices};
  const glm::dvec2 size(view.size.width, view.size.height);
  const double longest = std::max(size.x, size.y);
  // A small picture has narrower columns, or a beam would fall between two.
  const double columns =
      std::clamp(longest / fineness.pixels_in_a_column,
                 std::min(longest / 2, fineness.most_columns / 2), fineness.most_columns);
  const glm::uvec2 count = glm::max(glm::round(size * columns / longest), 2.0);
  return {.size = {count.x, count.y}, .slices = fineness.slices};
}

// So that most slices lie where lamps, volumes and the casters of shadows are. It goes by
// distances, and not by depths, so that the slices stay as the camera turns.
void SpreadSlices(const ShadowPlan& shadows, const scene::Viewpoint& eye, FogPlan& plan) {
  std::vector<glm::dvec2> ranges;
  const auto add = [&](const glm::dvec3& middle, double radius) {
    ranges.emplace_back(0.8 * glm::length(middle) - radius, glm::length(middle) + radius);
  };
  for (const FogPlan::Volume& volume : plan.volumes)
    add(volume.eye_from_shape[3],
        glm::length(
            assets::Bounds{glm::dvec3(-1), glm::dvec3(1)}.HalfSizeAfter(volume.eye_from_shape)));
  for (const FogPlan::Light& placed : plan.lights) {
    const PlacedLight& light = *placed.light;
    const auto map = std::ranges::find(shadows.maps, placed.own, &ShadowMap::light);
    if (!light.directional()) {
      const glm::dvec3 middle = light.position - eye.position;
      add(middle, std::min<double>(scene::ReachOf(light), glm::length(middle) / 2 + 2));
    } else if (map != shadows.maps.end() && !map->empty) {
      const scene::Viewpoint& sun = map->view.viewpoint;
      add(sun.position + light.axis() * (sun.lens.far / 2) - eye.position,
          *sun.lens.orthographic_height);
    }
  }
  FroxelGrid& grid = plan.grid;
  grid.far = eye.lens.far;
  // Little light comes back from beyond this.
  const double visibility = std::min(plan.fog.start + 3 / std::max(plan.fog.rate, 1e-12), grid.far);
  if (ranges.empty()) ranges.emplace_back(0, visibility);
  const double nearest =
      std::clamp(std::ranges::min(ranges, {}, [](const glm::dvec2& range) { return range.x; }).x,
                 0.0, visibility / 2);
  double logarithms = 0;
  for (const glm::dvec2& range : ranges) logarithms += std::log(std::max(range.y - nearest, 1e-6));
  grid.scale = std::min(0.6 * std::exp(logarithms / static_cast<double>(ranges.size())), grid.far);
  // A volume may have cleared the fog.
  if (plan.volumes.empty()) grid.scale = std::min(grid.scale, visibility);
  grid.scale = std::max(grid.scale, grid.far * 1e-5);
  grid.start = std::max(nearest, grid.scale / grid.slices);
}

// Points around all that a point or spot light reaches.
std::vector<glm::dvec3> HullOf(const PlacedLight& light, const glm::dvec3& eye) {
  const double reach = scene::ReachOf(light);
  const bool narrow = light.type == assets::Light::Type::kSpot && light.outer_cone < 1.2F;
  std::vector<glm::dvec3> points;
  for (int i = 0; i < 8; ++i) {
    // An octagon whose sides touch the cone.
    const double radius = 1.083 * std::tan(light.outer_cone);
    const double angle = i * glm::quarter_pi<double>();
    const glm::dvec3 corner =
        narrow ? light.rotation * glm::dvec3(radius * std::cos(angle), radius * std::sin(angle), -1)
               : glm::dvec3(i & 1, i >> 1 & 1, i >> 2) * 2.0 - 1.0;
    points.push_back(light.position - eye + corner * reach);
  }
  if (narrow) points.push_back(light.position - eye);
  return points;
}

// Of all that lies between the points.
FroxelRectangles RectanglesOf(std::span<const glm::dvec3> points, const CullView& view,
                              const FroxelGrid& grid) {
  const glm::dmat4 pixels_from_eye = view.PixelsFromEye();
  std::vector<glm::dvec4> seen;
  for (const glm::dvec3& point : points) seen.push_back(pixels_from_eye * glm::dvec4(point, 1));
  const glm::dvec2 columns(grid.size.width, grid.size.height);
  const glm::dvec2 columns_in_a_pixel = columns / glm::dvec2(view.size.width, view.size.height);
  FroxelRectangles rectangles;
  for (uint32_t slice = 0; slice < grid.slices; ++slice) {
    const double near = std::max(grid.DepthOf(slice), grid.start * 1e-3);
    const double far = grid.DepthOf(slice + 1);
    assets::Bounds bounds;
    const auto add = [&](const glm::dvec4& point) {
      bounds.Add(glm::dvec3(point) / std::max(point.w, 1e-30));
    };
    for (const glm::dvec4& one : seen) {
      if (one.z >= near && one.z <= far) add(one);
      for (const glm::dvec4& other : seen) {
        for (const double depth : {near, far}) {
          if (one.z < depth && other.z > depth)
            add(glm::mix(one, other, (depth - one.z) / (other.z - one.z)));
        }
      }
    }
    const glm::dvec2 low = glm::max(glm::floor(glm::dvec2(bounds.min) * columns_in_a_pixel), 0.0);
    const glm::dvec2 high =
        glm::min(glm::ceil(glm::dvec2(bounds.max) * columns_in_a_pixel), columns);
    rectangles.push_back(low.x < high.x && low.y < high.y ? glm::vec4(low / columns, high / columns)
                                                          : glm::vec4(0));
  }
  return rectangles;
}

}  // namespace

double FroxelGrid::DepthOf(uint32_t slice) const {
  const double share = extent() * (slice - 1.0) / (slices - 1);
  return slice == 0 ? 0 : start + scale * share / (1 - share);
}

std::optional<FogPlan> PlanFog(const scene::Replica& replica, const CullView& view,
                               scene::Quality quality, const LightPlan& lights,
                               const ShadowPlan& shadows) {
  const scene::Viewpoint& eye = view.viewpoint;
  const std::optional<scene::FrameFog> fog = scene::FogOf(eye, replica.settings());
  if (!fog && (eye.lens.fog || replica.settings().fog)) return std::nullopt;
  FogPlan plan{fog.value_or(scene::FrameFog())};
  AddFogVolumes(replica, eye, /*has_fog=*/fog.has_value(), plan);
  if (plan.fog.scattering > 0) AddFogLights(lights, eye, plan);
  if (plan.volumes.empty() && plan.lights.empty()) return std::nullopt;

  plan.grid = GridOf(view, quality);
  SpreadSlices(shadows, eye, plan);
  for (FogPlan::Light& light : plan.lights) {
    light.rectangles = light.light->directional()
                           ? FroxelRectangles(plan.grid.slices, {0, 0, 1, 1})
                           : RectanglesOf(HullOf(*light.light, eye.position), view, plan.grid);
  }
  for (FogPlan::Volume& volume : plan.volumes) {
    std::array<glm::dvec3, 8> corners = assets::Bounds{glm::dvec3(-1), glm::dvec3(1)}.corners();
    for (glm::dvec3& corner : corners) corner = volume.eye_from_shape * glm::dvec4(corner, 1);
    volume.rectangles = RectanglesOf(corners, view, plan.grid);
  }
  std::erase_if(plan.volumes, [](const FogPlan::Volume& volume) {
    return std::ranges::count(volume.rectangles, glm::vec4(0)) == std::ssize(volume.rectangles);
  });
  plan.drifts = std::ranges::any_of(plan.volumes, [](const FogPlan::Volume& placed) {
    return placed.volume->noise && placed.volume->noise->velocity != glm::dvec3(0);
  });
  return plan.volumes.empty() && plan.lights.empty() ? std::nullopt
                                                     : std::optional(std::move(plan));
}

}  // namespace scenecast::batch
