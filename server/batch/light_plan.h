// Which lights a camera's picture has, and what shades each.
#pragma once

#include "server/components/lighting/light.h"
#include "server/replica/replica.h"

namespace scenecast::batch {

// What a picture's lights need of lighting.glsl, which has the same bits.
enum Feature : uint64_t {
  // Some are in the table of lights. The next four are of those.
  kOwnLights = 1,
  kShadows = 2,
  kSoftShadows = 4,
  kContactShadows = 8,
  kSpotTextures = 16,
  kProbes = 32,
  kAerialPerspective = 64,
  // The first light is a plain directional one, which shaders take from their uniforms.
  kMainLight = 128,
  kMainShadow = 256,
  // As ShadowPlan::faded.
  kFadedShadows = 1 << 17,
  // The light from all around differs with the direction.
  kPanorama = 1 << 19,
  // These two are of the lights in the table.
  kLightProfiles = uint64_t{256} << 32,
  kRectangleLights = uint64_t{512} << 32,
};

// Lights that are not directional and need our own shading, in one picture.
inline constexpr size_t kMostOwnLocalLights = 16;

struct PlacedLight : assets::Light {
  // Null for a model's or an emitter's.
  const scene::Replica::Node* node = nullptr;
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
  std::optional<scene::ShadowSettings> shadow;
  uint32_t layer_mask = UINT32_MAX;
  assets::ImageRef texture;
  float fog_intensity = 1;
  // As in scene::Light.
  bool has_profile = false;

  bool directional() const { return type == Type::kDirectional; }
  bool rectangle() const { return type == Type::kRectangle; }
  // The way that it shines.
  glm::dvec3 axis() const { return rotation * glm::dvec3(0, 0, -1); }
};

struct SceneLights {
  // Those that shine: the scene's own by ID, and then its models' and its emitters'.
  std::vector<PlacedLight> shining;
  // Hidden ones count too. Those of emitters do not, since they come and go.
  bool any = false;
};

SceneLights LightsOf(const scene::Replica& replica, scene::Quality quality);

// It goes by all that shine, so that a moving camera never needs another shader.
uint64_t FeaturesOf(const std::vector<PlacedLight>& lights);

struct LightPlan {
  // Points and spots, for Filament.
  std::vector<PlacedLight> clustered;
  // For lighting.glsl, from the one that matters most.
  std::vector<PlacedLight> own;
  // Those that reach into the picture and are in neither, or have lost their shadows.
  uint32_t dropped = 0;
};

LightPlan PlanLights(const std::vector<PlacedLight>& lights, const scene::Viewpoint& viewpoint,
                     image::Size size);

}  // namespace scenecast::batch
