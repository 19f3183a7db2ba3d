// Which lights a camera's picture has, and what shades each.
#pragma once

#include "server/scene/lamp.h"
#include "server/scene/replica.h"

namespace scenecast::batch {

// What a frame needs of lighting.glsl, which has the same bits. With none, Filament lights it all.
enum Feature : uint32_t {
  kOwnLights = 1,
  kShadows = 2,
  kSoftShadows = 4,
  kContactShadows = 8,
  kSpotTextures = 16,
  kProbes = 32,
  kAerialPerspective = 64,
};

// Point and spot lights that need our own shading, in one picture.
inline constexpr size_t kMostOwnLocalLights = 16;

struct PlacedLight : assets::Light {
  // Null for a model's.
  const scene::Replica::Node* node = nullptr;
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
  std::optional<scene::ShadowSettings> shadow;
  uint32_t layer_mask = UINT32_MAX;
  assets::ImageRef texture;

  bool directional() const { return type == Type::kDirectional; }
  // The way that it shines.
  glm::dvec3 axis() const { return rotation * glm::dvec3(0, 0, -1); }
};

struct SceneLights {
  // Those that shine: the scene's own by ID, and then its models'.
  std::vector<PlacedLight> shining;
  // Hidden ones count too.
  bool any = false;
  // It goes by all of them, so that a moving camera never needs another shader.
  uint32_t features = 0;
};

SceneLights LightsOf(const scene::Replica& replica, scene::Quality quality);

struct LightPlan {
  // For Filament. One at most is directional.
  std::vector<PlacedLight> clustered;
  // For lighting.glsl, from the one that matters most.
  std::vector<PlacedLight> own;
};

// With `own_shading`, all directional lights are among `own`.
LightPlan PlanLights(const std::vector<PlacedLight>& lights, bool own_shading,
                     const scene::Viewpoint& viewpoint, image::Size size);

}  // namespace scenecast::batch
