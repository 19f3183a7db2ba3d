// An emitter as it was written, checked and compiled, and the two components that play emitters.
#pragma once

#include "server/model/record.h"
#include "server/sim/emitter_rules.h"
#include "server/sim/pose.h"

namespace scenecast::v1 {
class Emitter;
class PlayEffect;
}  // namespace scenecast::v1

namespace scenecast::scene {

enum class ParticleFacing : uint8_t { kCamera, kUpright, kVelocity, kFlat };

struct SubEmitter {
  std::string effect;
  float chance = 1;
  bool inherit_velocity = false;
  float scale = 1;
};

inline constexpr std::array<const char*, 3> kSubEmitterFields = {"on_birth", "on_death",
                                                                 "on_collision"};

struct ParticleLight {
  // For each particle.
  float intensity = 0;
  // Linear.
  std::optional<glm::vec3> color;
  // 0 is no limit.
  float range = 0;
  bool casts_shadows = false;
};

struct EmitterDesign : sim::EmitterRules {
  std::string name;
  // From its node or its effect.
  sim::Pose pose;
  std::optional<uint32_t> seed;

  // Its base colour map is the atlas.
  std::shared_ptr<const assets::Surface> surface;
  uint32_t columns = 1;
  uint32_t rows = 1;
  ParticleFacing facing = ParticleFacing::kCamera;
  float soft = 0.5F;
  bool fog = true;
  // Set if it is shaded as a volume.
  std::optional<float> volume_density;
  std::optional<ParticleLight> light;

  // By ParticleEvent::Kind, with kSubEmitterFields for their names.
  std::array<std::optional<SubEmitter>, 3> sub_emitters;
  // About settings that have no effect.
  std::vector<std::string_view> warnings;
  // The v1::Emitter and its uploads, from which a render worker makes it again.
  Source source;

  bool has_sub_emitters() const {
    return std::ranges::any_of(sub_emitters, [](const auto& sub) { return sub.has_value(); });
  }
};

using DesignRef = std::shared_ptr<const EmitterDesign>;

// Only a texture or a mesh needs the cache. An error names the field.
absl::StatusOr<DesignRef> CompileDesign(const v1::Emitter& message, assets::AssetCache* cache);
// The same object for the same message, for as long as one is held.
absl::StatusOr<DesignRef> SharedDesign(const v1::Emitter& message, assets::AssetCache& cache);

struct EmitterComponent : Component {
  DesignRef design;
};

struct EffectComponent : Component {
  std::string name;
  float scale = 1;
  double time_scale = 1;
  std::optional<uint32_t> seed;
};

absl::StatusOr<EmitterComponent> CompileEmitter(const v1::Emitter& message,
                                                assets::AssetCache& cache);
absl::StatusOr<EffectComponent> CompilePlayEffect(const v1::PlayEffect& message);

}  // namespace scenecast::scene
