#include "scenery.h"

namespace voxels {
namespace {

sc::Instances Clouds() {
  sc::Instances clouds;
  for (int i = 0; i < 70; ++i) {
    const auto between = [&](int which, float low, float high) {
      return glm::mix(low, high, Hash({i, which, 5}));
    };
    clouds.positions.insert(clouds.positions.end(),
                            {between(0, -130, 130), between(1, 0, 5), between(2, -130, 130)});
    clouds.scales.insert(clouds.scales.end(), {between(3, 8, 22), 1.5, between(4, 6, 14)});
  }
  return clouds;
}

sc::Asset UploadRing(const sc::RemoteScene& scene) {
  constexpr int kSide = 64;
  std::vector<uint8_t> pixels;
  for (int i = 0; i < kSide * kSide; ++i) {
    const glm::ivec2 pixel(i % kSide, i / kSide);
    const float radius = glm::length((glm::vec2(pixel) + 0.5F) / (kSide / 2.0F) - 1.0F);
    pixels.insert(
        pixels.end(),
        {255, static_cast<uint8_t>(255 * glm::smoothstep(0.12F, 0.05F, std::abs(radius - 0.82F)))});
  }
  return scene.UploadPixels(kSide, kSide, pixels).value();
}

sc::Color Between(uint32_t night, uint32_t day, float share, float grey) {
  const sc::Color a = sc::Rgb(night);
  const sc::Color b = sc::Rgb(day);
  glm::vec3 color = glm::mix(glm::vec3(a.r, a.g, a.b), glm::vec3(b.r, b.g, b.b), share);
  color = glm::mix(color, glm::vec3(0.8F * color.g), grey);
  return {color.r, color.g, color.b};
}

}  // namespace

void BuildScenery(const sc::RemoteScene& scene, const Terrain& terrain, sc::Edit& edit) {
  const glm::dvec3 middle(kWorld.x / 2.0, 0, kWorld.z / 2.0);
  edit.ClearScene().SetScene(
      {.active_camera = "postcard",
       .physics =
           sc::Physics{.gravity = {0, -20, 0}, .grab = sc::Grabbing{.mode = sc::DragMode::kNone}}});
  edit.SetNode("postcard", {.position = middle + glm::dvec3(-36, 36, 58),
                            .look_at = middle + glm::dvec3(0, 21, 0),
                            .camera = sc::Camera{.far = 300}});
  edit.SetMaterial("blocks", {.base_color_texture = UploadTiles(scene)});
  edit.SetMaterial("water", {.double_sided = true, .water = sc::Water{.wave_height = 0.12}});
  edit.SetNode("sea", {.position = middle + glm::dvec3(0, kSeaLevel, 0),
                       .cast_shadows = false,
                       .mesh = sc::Mesh{sc::Plane{{500, 500}}, "water"}});
  edit.SetMaterial("seabed", {.base_color = sc::Rgb(ColorOf(Block::kSand))});
  edit.SetNode("seabed", {.position = middle + glm::dvec3(0, 0.99, 0),
                          .mesh = sc::Mesh{sc::Plane{{500, 500}}, "seabed"},
                          .collider = sc::Collider{sc::HalfSpace{}}});
  edit.SetMaterial("cloud", {.unlit = true});
  edit.SetNode("clouds",
               {.cast_shadows = false,
                .mesh = sc::Mesh{sc::Box{}, "cloud"},
                .instances = Clouds(),
                .motion = sc::Motion{
                    {{.times = {0, 150, 300}, .positions = {0, 52, 48, 96, 52, 48, 0, 52, 48}}}}});
  edit.SetMaterial("ring", {.base_color = sc::Rgb(0x60e0ff),
                            .unlit = true,
                            .alpha_mode = sc::AlphaMode::kBlend,
                            .base_color_texture = sc::Texture{UploadRing(scene)}});
  edit.SetNode("spawn", {.position = terrain.spawn(),
                         .decal = sc::Decal{
                             .size = {6, 5, 6}, .material = "ring", .layer_mask = kTerrainLayer}});
  edit.SetMaterial(
      "cursor",
      {.base_color = sc::Rgb(0xffffff, 0.15), .unlit = true, .alpha_mode = sc::AlphaMode::kBlend});
  const sc::Emitter debris{.rate = 0,
                           .bursts = {{.count = 14}},
                           .duration = 0.1,
                           .loop = false,
                           .lifespan = 0.6,
                           .speed = {1.5, 3.5},
                           .spread = 70,
                           .gravity = {0, -12, 0},
                           .size = 0.12,
                           .color = sc::Rgb(0x786858),
                           .blend = sc::ParticleBlend::kNormal};
  const sc::Emitter drops{.rate = 1200,
                          .max = 1500,
                          .lifespan = 1,
                          .emit_zone = sc::EmitZone{sc::RectZone{{24, 24}}},
                          .speed = 0,
                          .velocity_y = -13,
                          .size = 0.025,
                          .alpha = 0.4,
                          .color = sc::Rgb(0xc0d0e8),
                          .facing = sc::ParticleFacing::kVelocity,
                          .stretch = 0.04,
                          .frame = "drop"};
  edit.SetEffect("debris", {.emitters = {debris}}).SetEffect("shower", {.emitters = {drops}});
}

void SendChunks(Terrain& terrain, sc::Edit& edit) {
  for (const Terrain::Chunk& chunk : terrain.TakeChanged()) {
    edit.SetNode("chunk " + std::to_string(chunk.first) + " " + std::to_string(chunk.second),
                 {.layers = kTerrainLayer,
                  .mesh = sc::Mesh{MeshOf(terrain, chunk), "blocks"},
                  .collider = sc::Collider{sc::Shell{}}},
                 {"mesh"});
  }
}

void SetWeather(double day, bool raining, sc::Edit& edit) {
  const double angle = glm::two_pi<double>() * day;
  const glm::dvec3 sun(std::cos(angle), std::sin(angle), 0.35);
  const auto light = static_cast<float>(glm::smoothstep(-0.2, 0.25, sun.y));
  const float grey = raining ? 0.8F : 0;
  const sc::Color horizon = Between(0x101828, 0xb8d0ec, light, grey);
  // At night the moon takes the sun's place.
  edit.SetNode(
      "sun", {.look_at = sun.y >= 0 ? -sun : sun,
              .light = sc::Light{
                  .type = sc::LightType::kDirectional,
                  .color = sun.y >= 0 ? Between(0xff9050, 0xfff4e0, light, 0) : sc::Rgb(0x90a8ff),
                  .intensity =
                      (sun.y >= 0 ? 2.4 : 0.5) * std::min(4 * std::abs(sun.y), 1.0) * (1 - grey)}});
  edit.SetScene(
      {.environment = sc::Environment{
           .ambient = sc::Ambient{.intensity = 0.08},
           .fog = sc::Fog{.near = raining ? 8 : 60, .far = raining ? 70 : 220, .color = horizon},
           .sky = sc::Sky{
               .kind = sc::GradientSky{Between(0x040818, 0x4078e0, light, grey), horizon, horizon},
               .fog = false}}});
  edit.UpdateMaterial("cloud", {.base_color = Between(0x202838, 0xffffff, light, grey)});
}

}  // namespace voxels
