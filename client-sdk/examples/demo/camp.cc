#include "camp.h"

#include <scenecast/particles.h>

#include "armillary.h"

namespace demo {
namespace {

void AddShelter(sc::Edit& edit) {
  edit.SetMaterial("timber", {.base_color = sc::Rgb(0x8a6444), .roughness = 0.8});
  edit.SetMaterial("slate", {.base_color = sc::Rgb(0x3c4656), .roughness = 0.35});
  edit.SetMaterial("dust", {.base_color = sc::Rgb(0x7c7064), .roughness = 1});
  edit.SetNode("camp", {.position = {-7.2, 0, 0.6},
                        .rotation = glm::angleAxis(0.75, kY),
                        .mesh = sc::Mesh{sc::Box{{4.1, 0.02, 4.1}}, "dust"}});
  const sc::Box slope{{2.5, 0.08, 4.4}};
  for (const double side : {-1, 1}) {
    edit.SetNode(side < 0 ? "left-roof" : "right-roof",
                 {.parent = "camp",
                  .position = {1.12 * side, 3.05, 0},
                  .rotation = glm::angleAxis(-0.45 * side, kZ),
                  .mesh = sc::Mesh{slope, "slate"},
                  .collider = sc::Collider{slope}});
  }
  // Four posts, and a row of slats at the back.
  sc::Instances posts{.positions = {-1.8, 0, 1.8, 1.8, 0, 1.8, -1.8, 0, 0, 1.8, 0, 0}};
  for (int i = 0; i < 7; ++i)
    posts.positions.insert(posts.positions.end(), {0.6F * static_cast<float>(i - 3), 0, -1.8});
  edit.SetNode("posts", {.parent = "camp",
                         .position = {0, 1.35, 0},
                         .mesh = sc::Mesh{sc::Box{{0.17, 2.7, 0.17}}, "timber"},
                         .instances = posts});
}

void AddFire(sc::Edit& edit) {
  edit.SetMaterial("log", {.base_color = sc::Rgb(0x4a3020)});
  edit.SetMaterial("stone", {.base_color = sc::Rgb(0x7c7972), .roughness = 0.7});
  edit.SetNode("fire", {.parent = "camp", .effect = sc::PlayEffect{.name = "fire", .scale = 1.3}});
  // These sparks give the light, so it flickers as they come and go.
  edit.SetNode("firelight",
               {.parent = "fire",
                .position = {0, 0.6, 0},
                .emitter = sc::Emitter{.rate = 45,
                                       .prewarm = 1,
                                       .lifespan = {0.2, 0.8},
                                       .speed = 0.8,
                                       .spread = 40,
                                       .size = 0.04,
                                       .alpha = sc::Keyed({0, 1, 0}),
                                       .color = sc::Rgb(0xff9440),
                                       .blend = sc::ParticleBlend::kAdd,
                                       .lit = false,
                                       .light = sc::ParticleLight{.intensity = 2.6, .range = 14}}});
  for (int i = 0; i < 11; ++i) {
    const glm::dquat around = glm::angleAxis(kTurn * i / 11, kY);
    edit.SetNode("hearth" + std::to_string(i), {.parent = "fire",
                                                .position = around * glm::dvec3(0.66, 0.04, 0),
                                                .rotation = around,
                                                .scale = {0.26, 0.2 + 0.04 * (i % 3), 0.35},
                                                .mesh = sc::Mesh{sc::Sphere{}, "stone"}});
    if (i % 2 == 1) continue;
    edit.SetNode("log" + std::to_string(i), {.parent = "fire",
                                             .position = around * glm::dvec3(0.25, 0.18, 0),
                                             .rotation = around * glm::angleAxis(-0.6, kZ),
                                             .mesh = sc::Mesh{sc::Box{{0.62, 0.1, 0.1}}, "log"}});
  }
}

void AddWeather(sc::Edit& edit) {
  const sc::Color water = sc::Rgb(0xc4d6f0);
  edit.SetEffect("splash", {.emitters = {{.bursts = {{.count = 5}},
                                          .max = 5,
                                          .lifespan = 0.27,
                                          .speed = {1, 1.9},
                                          .spread = 110,
                                          .gravity = {0, -9.81, 0},
                                          .size = 0.025,
                                          .alpha = sc::Eased(1, 0.2),
                                          .color = water,
                                          .facing = sc::ParticleFacing::kVelocity,
                                          .stretch = 0.04,
                                          .lit = false,
                                          .soft = 0}}});
  edit.SetEffect("ripple", {.emitters = {{.offset = {0, 0.01, 0},
                                          .bursts = {{.count = 1}},
                                          .max = 1,
                                          .lifespan = 0.4,
                                          .size = sc::Eased(0.05, 0.4),
                                          .alpha = sc::Eased(0.22, 0),
                                          .color = water,
                                          .facing = sc::ParticleFacing::kFlat,
                                          .frame = sc::Frames{.names = {"ring"}},
                                          .lit = false,
                                          .soft = 0}}});
  const auto rain = [&](double rate, const glm::dvec2& area,
                        const std::optional<sc::SubEmitter>& impact) {
    return sc::Emitter{.rate = rate,
                       .max = rate,
                       .prewarm = 1.5,
                       .lifespan = 1,
                       .emit_zone = sc::EmitZone{sc::RectZone{area}},
                       .collision = sc::ParticleCollision{},
                       .velocity_y = -10,
                       .size = {0.014, 0.022},
                       .alpha = {0.12, 0.35},
                       .color = water,
                       .facing = sc::ParticleFacing::kVelocity,
                       .stretch = 0.04,
                       .frame = sc::Frames{.names = {"drop"}},
                       .lit = false,
                       .soft = 0,
                       .on_collision = impact};
  };
  edit.SetNode("rain", {.position = {-3, 9, 1},
                        .emitter = rain(1200, {22, 14}, sc::SubEmitter{"ripple", 0.18})});
  edit.SetNode("downpour", {.parent = "camp",
                            .position = {0, 9, 0},
                            .emitter = rain(380, {5.5, 5.5}, sc::SubEmitter{"splash"})});
  edit.SetNode("mist", {.position = {-6.5, 0, -0.5},
                        .fog_volume = sc::FogVolume{
                            .shape = sc::FogShape::kSphere,
                            .size = {17, 9, 13},
                            .density = 0.085,
                            .blend = 0.8,
                            .noise = sc::FogNoise{.size = 1.6, .velocity = {0.35, 0.05, 0}}}});
}

}  // namespace

void AddCamp(sc::Edit& edit) {
  AddShelter(edit);
  AddFire(edit);
  AddWeather(edit);
}

}  // namespace demo
