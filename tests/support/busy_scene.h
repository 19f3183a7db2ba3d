// A scene that has every kind of live state.
#pragma once

#include <scenecast/edit.h>

#include "server/scene/scene.h"
#include "server/sim/sprites.h"

namespace scenecast::test {

// Sparks bounce off a gliding shelf, snow sticks to it, a falling ball leaves a trail, and a flag
// flies.
inline Edit BusyScene() {
  const auto falling = [](CollisionResponse response) {
    return Emitter{.rate = 20,
                   .lifespan = 1.5,
                   .collision = ParticleCollision{response},
                   .speed = 3,
                   .direction = {0, -1, 0},
                   .spread = 60,
                   .gravity = {0, -9, 0},
                   .size = 0.2};
  };
  Emitter sparks = falling(CollisionResponse::kBounce);
  sparks.on_collision = SubEmitter{"puff"};
  Edit edit;
  edit.SetScene({.clock = ClockMode::kManual})
      .SetEffect(
          "puff",
          {.emitters = {{.bursts = {{.count = 2}}, .lifespan = 0.2, .speed = 1, .size = 0.1}}})
      .SetEffect("snow", {.emitters = {falling(CollisionResponse::kStick)}})
      .SetNode("camera", {.position = {0, 1, 7}, .camera = Camera{}})
      .SetNode("shelf", {.mesh = Mesh{Box{{4, 0.1, 3}}}, .collider = Collider{Box{{4, 0.1, 3}}}})
      .SetNode("sparks", {.position = {-1, 1, 0}, .emitter = sparks})
      .SetNode("flag",
               {.position = {2, 3, 0},
                .mesh = Mesh{Plane{.segments = 3}},
                .cloth = Cloth{.pins = {{.position = {-1, 0, -1}}, {.position = {-1, 0, 1}}},
                               .layer_mask = 0,
                               .wind = {5, 0, 0}}})
      .SetNode("ball", {.position = {0, 3, 0},
                        .mesh = Mesh{Sphere{}},
                        .trail = Trail{.seconds = 2},
                        .collider = Collider{Sphere{}},
                        .body = Body{}});
  return edit;
}

// It starts what a read of that scene does not show.
inline Edit BusyStart() {
  return Edit()
      .SpawnEffect({.effect = "snow", .id = "snow", .position = {1, 1, 0}})
      .BurstParticles("sparks", 5)
      .MoveNodes({.ids = {"shelf"}, .positions = {1, -1, 0}, .in_seconds = 30})
      .Step(0.5);
}

// Equal only for particles that look the same to the bit.
inline std::string ParticleBytes(scene::Scene& scene) {
  std::string bytes;
  const scene::Delta delta = scene.Follow()();
  if (delta.particles == nullptr) return bytes;
  for (const scene::EmitterView& emitter : *delta.particles) {
    if (emitter.cloud == nullptr) continue;
    const std::span sprites(emitter.cloud->sprites);
    bytes.append(reinterpret_cast<const char*>(&emitter.origin), sizeof(emitter.origin));
    bytes.append(reinterpret_cast<const char*>(sprites.data()), sprites.size_bytes());
  }
  return bytes;
}

}  // namespace scenecast::test
