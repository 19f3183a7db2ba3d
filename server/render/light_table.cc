#include "server/render/light_table.h"

#include <glm/gtc/matrix_transform.hpp>

#include "server/assets/float_bits.h"
#include "server/assets/lighting/atmosphere.h"

namespace scenecast::render {
namespace {

using Texels = std::vector<glm::uvec4>;

constexpr size_t kLightTexels = 7;
constexpr size_t kProbeTexels = 5;
constexpr size_t kAirTexels = 11;
constexpr size_t kMapTexels = 4;

glm::uvec4 Bits(const glm::vec4& numbers) { return BitsOf(numbers); }
glm::uvec4 Bits(const glm::vec3& numbers, uint32_t word) { return {BitsOf(numbers), word}; }

void AddLight(const batch::PlacedLight& light, uint32_t texture_layer,
              std::span<const batch::ShadowMap> maps, size_t first_map_texel, const glm::dvec3& eye,
              Texels& texels) {
  const scene::ShadowSettings shadow = light.shadow.value_or(scene::ShadowSettings{.darkness = 0});
  const float reach = scene::ReachOf(light);
  glm::vec4 reaches(HUGE_VALF);
  for (int i = 0; light.directional() && i < std::ssize(maps); ++i)
    reaches[i] = static_cast<float>(maps[i].reach);
  const bool projects = light.texture != nullptr && !light.has_profile;
  const uint32_t bits = (light.directional() ? 0 : 1) | static_cast<uint32_t>(shadow.filter) << 1 |
                        (light.rectangle() ? 8 : 0) | maps.size() << 4 |
                        (projects ? texture_layer + 1 : 0) << 8 | first_map_texel << 16;
  texels.insert(
      texels.end(),
      {Bits({light.position - eye, 1 / (reach * reach)}),
       Bits(light.color * light.intensity, light.layer_mask), Bits(light.axis(), bits),
       Bits({ConeOf(light), shadow.darkness, shadow.contact}),
       Bits({shadow.bias, shadow.normal_bias, shadow.softness, std::min(shadow.distance, 1e30)}),
       Bits(reaches), Bits(ShapeOf(light, texture_layer))});
}

void AddProbe(const PlacedProbe& placed, const glm::dvec3& eye, Texels& texels) {
  const glm::dmat4 from_shape = glm::translate(glm::dmat4(1), -eye) * placed.world_from_shape;
  const glm::dmat4 rows = glm::transpose(glm::inverse(from_shape));
  const scene::Probe& probe = *placed.probe;
  texels.insert(
      texels.end(),
      {Bits(rows[0]), Bits(rows[1]), Bits(rows[2]), Bits({glm::dvec3(from_shape[3]), placed.layer}),
       Bits({probe.sphere ? 1 : 0, probe.parallax ? 1 : 0, 1 / std::max(probe.blend, 1e-3F), 0})});
}

void AddMap(const batch::ShadowMap& map, const glm::dvec3& eye, Texels& texels) {
  for (const glm::vec4& row : RowsOf(map, eye)) texels.push_back(Bits(row));
}

}  // namespace

std::array<glm::vec4, 4> RowsOf(const batch::ShadowMap& map, const glm::dvec3& eye) {
  const scene::Viewpoint& light = map.view.viewpoint;
  const double side = map.view.size.width;
  const double scale = side / (2 * light.lens.HalfExtentAt(1, map.view.size).x);
  const auto row = [&](const glm::dvec3& axis) {
    return glm::vec4(light.rotation * axis, glm::dot(light.rotation * axis, eye - light.position));
  };
  return {row({scale, 0, 0}), row({0, scale, 0}), row({0, 0, -1}),
          glm::vec4(map.corner, map.empty ? 0 : side, map.layer)};
}

glm::vec2 ConeOf(const assets::Light& light) {
  if (light.type != assets::Light::Type::kSpot) return {0, 1};
  const float steepness =
      1 / std::max(std::cos(light.inner_cone) - std::cos(light.outer_cone), 1 / 1024.0F);
  return {steepness, -std::cos(light.outer_cone) * steepness};
}

glm::vec4 ShapeOf(const batch::PlacedLight& light, uint32_t texture_layer) {
  const auto along_x = [&](double length) { return light.rotation * glm::dvec3(length, 0, 0); };
  if (light.rectangle()) return {along_x(light.size.x / 2), light.size.y / 2};
  if (light.has_profile) return {along_x(1), texture_layer + 1};
  return {along_x(1 / std::tan(std::min(light.outer_cone, 1.5F))), 0};
}

std::vector<PlacedProbe> ProbesOf(const scene::Replica& replica) {
  std::vector<PlacedProbe> probes;
  const auto volume = [](const glm::dmat4& shape) { return std::abs(glm::determinant(shape)); };
  for (const auto& [id, node] : replica.fixtures()) {
    const auto* probe = node->record->Find<scene::Probe>();
    if (probe == nullptr || !node->visible) continue;
    const glm::dmat4 shape = glm::scale(glm::dmat4(node->world_from_node), probe->size / 2.0);
    if (assets::IsWithinReach(shape) && volume(shape) > 1e-24)
      probes.push_back({node, probe, shape, static_cast<uint32_t>(probes.size())});
  }
  std::ranges::stable_sort(probes, {}, [&](const PlacedProbe& placed) {
    return std::pair(placed.probe->priority, -volume(placed.world_from_shape));
  });
  return probes;
}

LightTable TableOf(const std::vector<batch::PlacedLight>& lights,
                   const std::vector<uint32_t>& texture_layers, const batch::ShadowPlan& shadows,
                   std::span<const PlacedProbe> probes, const FogParameters& air,
                   const glm::dvec3& eye) {
  LightTable table{.lights = static_cast<uint32_t>(lights.size()),
                   .probes = static_cast<uint32_t>(probes.size())};
  const size_t first_map = kLightTexels * lights.size() + kProbeTexels * probes.size() + kAirTexels;
  for (size_t i = 0; i < lights.size(); ++i) {
    const auto first = std::ranges::lower_bound(shadows.maps, i, {}, &batch::ShadowMap::light);
    const auto end = std::ranges::upper_bound(shadows.maps, i, {}, &batch::ShadowMap::light);
    AddLight(lights[i], texture_layers[i], {first, end},
             first_map + kMapTexels * (first - shadows.maps.begin()), eye, table.texels);
  }
  for (const PlacedProbe& probe : probes) AddProbe(probe, eye, table.texels);
  table.texels.push_back(Bits(air.extinction));
  table.texels.push_back(Bits({air.toward_sun, 1 / assets::Atmosphere::kRayleighHeight,
                               1 / assets::Atmosphere::kMieHeight}));
  for (const glm::vec3& light : air.horizon) table.texels.push_back(Bits(light, 0));
  for (const batch::ShadowMap& map : shadows.maps) AddMap(map, eye, table.texels);
  // A light with no map reads one all the same.
  AddMap({.view = {.size = {1, 1}}}, glm::dvec3(0), table.texels);
  if (lights.empty() || !lights[0].directional()) return table;

  const scene::ShadowSettings shadow = lights[0].shadow.value_or(scene::ShadowSettings());
  table.main_light = {
      glm::vec4(-lights[0].axis(), shadow.filter == scene::ShadowSettings::Filter::kHard ? 0 : 1),
      glm::vec4(lights[0].color * lights[0].intensity, shadow.darkness), FloatOf(table.texels[4])};
  const bool mapped = !shadows.maps.empty() && shadows.maps[0].light == 0;
  for (size_t row = 0; row < kMapTexels; ++row)
    table.main_light.at(3 + row) =
        FloatOf(table.texels[(mapped ? first_map : table.texels.size() - kMapTexels) + row]);
  return table;
}

}  // namespace scenecast::render
