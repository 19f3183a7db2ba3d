// The core of a scene: all that is not a node or a material.
#pragma once

#include <optional>

#include "server/components/cameras/fog.h"
#include "server/components/drawables/ground_shadow.h"
#include "server/components/lighting/sky.h"
#include "server/components/particles/effect_library.h"
#include "server/components/physics/physics_settings.h"
#include "server/components/sound/bus.h"
#include "server/model/record.h"
#include "server/model/up_axis.h"

namespace scenecast::v1 {
class Scene;
}

namespace scenecast::scene {

struct EnvironmentLight {
  // Null for none.
  std::shared_ptr<const assets::Panorama> panorama;
  float intensity = 1;
  float radians = 0;

  bool operator==(const EnvironmentLight&) const = default;
};

// As in light.proto. By default it is calm.
struct Wind {
  glm::vec3 sway{0};
  double frequency = 0;
};

// As in light.proto.
struct FloorShadow {
  float opacity = 0.8F;
  std::optional<double> height;
};

struct Settings : Component {
  bool manual_clock = false;
  UpAxis up;
  // Linear.
  glm::vec3 background{0};
  // Linear, times its intensity.
  std::optional<glm::vec3> ambient;
  EnvironmentLight environment_light;
  // Null for none.
  std::shared_ptr<const Sky> sky;
  Wind wind;
  std::optional<Fog> fog;
  std::optional<ShadowStyle> ground_shadow;
  std::optional<FloorShadow> floor_shadow;
  // In lux.
  std::optional<float> model_light_limit;
  // Empty if none is named.
  std::string active_camera;
  Buses buses;
  EffectLibrary effects;
  PhysicsSettings physics;
};

absl::StatusOr<Settings> CompileSettings(const v1::Scene& scene, assets::AssetCache& cache);

// Whether a field of v1::Scene is a setting, as opposed to its nodes or its materials.
bool IsSetting(const google::protobuf::FieldDescriptor* field);

// The settings of a scene that has been given none.
Record DefaultSettings(uint64_t revision);

}  // namespace scenecast::scene
