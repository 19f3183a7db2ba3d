// What lighting.glsl reads of a picture's lights, probes, air and shadow maps.
#pragma once

#include "server/batch/shadow_plan.h"
#include "server/components/lighting/probe.h"

namespace scenecast::render {

struct PlacedProbe {
  const scene::Replica::Node* node = nullptr;
  const scene::Probe* probe = nullptr;
  // Its shape reaches from -1 to 1.
  glm::dmat4 world_from_shape{1};
  // In the atlas.
  uint32_t layer = 0;
};

// Those that show, with each after those that it covers.
std::vector<PlacedProbe> ProbesOf(const scene::Replica& replica);

// The air between the camera and what it sees.
struct FogParameters {
  // What a metre of air takes of each colour at the camera, and what a metre of haze does.
  glm::vec4 extinction{0};
  // Along X and Z.
  glm::vec2 toward_sun{0, -1};
  // At angles from the sun that are the squares of eighths of half a turn.
  std::array<glm::vec3, 9> horizon{};
};

struct LightTable {
  std::vector<glm::uvec4> texels;
  uint32_t lights = 0;
  uint32_t probes = 0;
  // The first light again, as parameters.txt has it.
  std::array<glm::vec4, 7> main_light{};
  // Where the maps of DrawSmokeMaps start, or 0 if there are none.
  uint32_t smoke = 0;

  void AddSmoke(std::span<const glm::uvec4> maps) {
    smoke = maps.empty() ? 0 : texels.size();
    texels.insert(texels.end(), maps.begin(), maps.end());
  }
};

// As shadows.glsl reads them.
std::array<glm::vec4, 4> RowsOf(const batch::ShadowMap& map, const glm::dvec3& eye);
// The share of a spot's light is the square of the second, plus the first times the cosine to its
// axis.
glm::vec2 ConeOf(const assets::Light& light);
// A vector along the light's +X, and a number. For a rectangle they are its half width and its half
// height. With a profile they are a unit vector and one more than its layer. Otherwise the vector
// leads to the right side of a spot's texture, over the depth along its axis, and the number is 0.
glm::vec4 ShapeOf(const batch::PlacedLight& light, uint32_t texture_layer);

// `texture_layers` has one for each light: that of its texture in the atlas, if it has one.
LightTable TableOf(const std::vector<batch::PlacedLight>& lights,
                   const std::vector<uint32_t>& texture_layers, const batch::ShadowPlan& shadows,
                   std::span<const PlacedProbe> probes, const FogParameters& air,
                   const glm::dvec3& eye);

}  // namespace scenecast::render
