#include "world.h"

namespace sandbox {
namespace {

constexpr int kMostSpawned = 40;
constexpr double kSide = 16;

constexpr char kHologram[] = R"(
void moveVertex(inout MeshVertex vertex) {
    vertex.offset = vertex.normal * 0.02 * sin(vertex.local.y * 20.0 + 2.0 * PI * cycle(1.5));
}
void shadeSurface(inout Surface surface) {
    float rim = pow(1.0 - abs(dot(surface.normal, surface.view)), 2.0);
    float band = step(0.5, fract(surface.position.y * 8.0 - cycle(0.8)));
    surface.color.rgb = vec3(0.05, 0.75, 1.0) * (0.15 + 0.3 * band + 1.5 * rim);
})";

constexpr char kScanlines[] = R"(
vec4 effect(vec2 uv) {
    return picture(uv) * (1.0 - 0.12 * step(mod(uv.y * resolution.y, 3.0), 1.0));
})";

std::vector<uint8_t> Checker() { return {168, 150, 150, 168}; }

// Two metres tall, and skinned to three joints.
sc::Mesh Tube() {
  constexpr uint32_t kRings = 16;
  constexpr uint32_t kSides = 14;
  sc::Triangles tube;
  for (uint32_t i = 0; i < (kRings + 1) * kSides; ++i) {
    const uint32_t ring = i / kSides;
    const float height = 2.0F * static_cast<float>(ring) / kRings;
    const float angle = 6.2832F * static_cast<float>(i % kSides) / kSides;
    const float radius = ring == 0 || ring == kRings ? 0.01F : 0.22F;
    tube.positions.insert(tube.positions.end(),
                          {radius * std::sin(angle), std::clamp(height * 1.14F - 0.14F, 0.0F, 2.0F),
                           radius * std::cos(angle)});
    const uint32_t joint = height < 1 ? 0 : 1;
    const float share = height - static_cast<float>(joint);
    tube.joints.insert(tube.joints.end(), {joint, joint + 1});
    tube.weights.insert(tube.weights.end(), {1 - share, share});
    const uint32_t next = ring * kSides + (i + 1) % kSides;
    if (ring < kRings)
      tube.indices.insert(tube.indices.end(),
                          {i, next, next + kSides, i, next + kSides, i + kSides});
  }
  return {.shape = tube,
          .material = "rubber",
          .skeleton = {{"foot"}, {"waist", "foot", {0, 0.7, 0}}, {"neck", "waist", {0, 0.7, 0}}}};
}

sc::Track Wave(const std::string& joint, double lean) {
  return {.part = joint,
          .times = {0, 1, 2},
          .rotations = {0, 0, lean, 1, 0, 0, -lean, 1, 0, 0, lean, 1},
          .interpolation = sc::Interpolation::kCatmull};
}

void AddArena(const sc::Asset& checker, sc::Edit& edit) {
  edit.SetMaterial(
      "floor",
      {.base_color_texture =
           sc::Texture{.asset = checker, .filter = sc::TextureFilter::kNearest, .mipmaps = false},
       .texture_scale = {8, 8}});
  edit.SetMaterial("kerb", {.base_color = sc::Rgb(0x586070)});
  edit.SetNode("floor", {.mesh = sc::Mesh{sc::Plane{{kSide, kSide}}, "floor"},
                         .collider = sc::Collider{sc::HalfSpace{}}});
  for (int side = 0; side < 4; ++side) {
    const glm::dquat turn = glm::angleAxis(glm::radians(90.0 * side), glm::dvec3(0, 1, 0));
    // The kerb shows where the wall is, and the wall is far higher.
    edit.SetNode(
        "wall " + std::to_string(side),
        {.position = turn * glm::dvec3(0, 0.15, kSide / 2 + 0.2),
         .rotation = turn,
         .mesh = sc::Mesh{sc::Box{{kSide + 0.8, 0.3, 0.4}}, "kerb"},
         .collider = sc::Collider{.shape = sc::Box{{kSide + 8, 40, 4}}, .offset = {0, 19, 1.8}}});
  }
  edit.SetNode("ceiling", {.position = {0, 14, 0},
                           .rotation = glm::dquat(0, 1, 0, 0),
                           .collider = sc::Collider{sc::HalfSpace{}}});
}

void AddMonitor(sc::Edit& edit) {
  constexpr uint32_t kMonitorLayer = 2;
  edit.SetNode("overhead",
               {.position = {0, 12, 0},
                .look_at = {0, 0, 0},
                .camera = sc::Camera{.layer_mask = ~kMonitorLayer, .orthographic_height = kSide}});
  edit.SetMaterial("screen", {.unlit = true,
                              .double_sided = true,
                              .base_color_texture =
                                  sc::Texture{.camera = sc::CameraTexture{"overhead", 192, 192}}});
  edit.SetNode("monitor", {.position = {5, 2.4, -2},
                           .look_at = {7, 2.4, -6},
                           .scale = {2.8, 2.8, 1},
                           .layers = kMonitorLayer,
                           .mesh = sc::Mesh{sc::Quad{}, "screen"}});
}

}  // namespace

World::World(const sc::RemoteScene& scene)
    : checker_(scene.UploadPixels(2, 2, Checker()).value()),
      hologram_(scene.Upload(kHologram).value()),
      scanlines_(scene.Upload(kScanlines).value()) {}

double World::Between(double low, double high) {
  return std::uniform_real_distribution(low, high)(random_);
}

sc::Node World::Ball(const glm::dvec3& position) {
  constexpr std::array<uint32_t, 6> kColors = {0xe03030, 0x30c050, 0x3060e0,
                                               0xe0c030, 0xc030e0, 0xf07820};
  const double size = Between(0.5, 0.9);
  return {.position = position,
          .scale = glm::dvec3(size),
          .tint = sc::Rgb(kColors.at(random_() % kColors.size())),
          .mesh = sc::Mesh{sc::Sphere{}, "plastic"},
          .collider = sc::Collider{.shape = sc::Sphere{}, .bounciness = 0.6},
          .body = sc::Body{.mass = size, .angular_damping = 1.5}};
}

sc::Node World::Crate(const glm::dvec3& position) {
  const double size = Between(0.7, 1);
  return {.position = position,
          .rotation = glm::angleAxis(Between(0, 1.5), glm::dvec3(0, 1, 0)),
          .scale = glm::dvec3(size),
          .mesh = sc::Mesh{sc::Box{}, "wood"},
          .collider = sc::Collider{sc::Box{}},
          .body = sc::Body{.mass = 2 * size}};
}

void World::Build(sc::Edit& edit) {
  spawned_ = 0;
  edit.ClearScene().SetScene({.active_camera = "camera"});
  edit.SetNode("camera",
               {.position = {2.5, 4.5, 10}, .look_at = {0, 0.4, 0}, .camera = sc::Camera{}});
  edit.SetNode("sun", {.look_at = {-5, -9, -4},
                       .light = sc::Light{.type = sc::LightType::kDirectional,
                                          .shadow = sc::Shadow{.distance = 30}}});
  edit.SetNode("fire", {.position = {-3.5, 0.1, 2.5}, .effect = sc::PlayEffect{"fire"}});
  edit.SetNode("firelight", {.parent = "fire",
                             .position = {0, 1, 0},
                             .light = sc::Light{.color = sc::Rgb(0xff8844), .range = 9}});
  AddArena(checker_, edit);
  AddMonitor(edit);
  edit.SetMaterial("plastic", {.roughness = 0.3})
      .SetMaterial("wood", {.base_color = sc::Rgb(0xb08050), .roughness = 0.8});
  for (int i = 0; i < 4; ++i) {
    const std::string id = "gold " + std::to_string(i);
    edit.SetMaterial(id,
                     {.base_color = sc::Rgb(0xffc850), .metallic = 1, .roughness = 0.1 + 0.18 * i});
    edit.SetNode(id, {.position = {1.25 * i - 2.4, 0.5, -1.6},
                      .mesh = sc::Mesh{sc::Sphere{}, id},
                      .collider = sc::Collider{.shape = sc::Sphere{}, .bounciness = 0.4},
                      .body = sc::Body{.mass = 3, .angular_damping = 1.5}});
  }
  edit.SetMaterial("hologram", {.unlit = true,
                                .blend_mode = sc::BlendMode::kAdditive,
                                .shader = sc::Shader{.asset = hologram_, .reach = 0.02}});
  edit.SetNode("hologram", {.position = {3.2, 0.9, 0.6},
                            .mesh = sc::Mesh{sc::Sphere{0.9}, "hologram"},
                            .collider = sc::Collider{sc::Sphere{0.9}},
                            .body = sc::Body{.mass = 3, .freeze_rotation = true}});
  edit.SetMaterial("rubber", {.base_color = sc::Rgb(0x30c8d0), .roughness = 0.5});
  edit.SetNode("tube",
               {.position = {-4.6, 0, -0.8},
                .mesh = Tube(),
                .motion = sc::Motion{{Wave("waist", 0.22), Wave("neck", -0.3)}},
                .collider = sc::Collider{.shape = sc::Box{{0.5, 2, 0.5}}, .offset = {0, 1, 0}},
                .body = sc::Body{.mass = 2, .freeze_rotation = true}});
  for (int i = 0; i < 3; ++i)
    edit.SetNode("crate " + std::to_string(i), Crate({0.4 + 0.1 * i, 0.5 + 1.05 * i, 1.8}));
  for (int i = 0; i < 5; ++i)
    edit.SetNode("ball " + std::to_string(i), Ball({-2.2 + 0.4 * i, 2.0 + i, 0.6 + 0.7 * (i % 3)}));
}

void World::Show(const Switches& switches, sc::Edit& edit) const {
  const sc::GradientSky night{sc::Rgb(0x050a1e), sc::Rgb(0x1c2a4c), sc::Rgb(0x08090e)};
  edit.SetScene(
      {.environment =
           sc::Environment{.sky = sc::Sky{.kind = switches.night ? night : sc::GradientSky{},
                                          .intensity = 0.8}},
       .physics = sc::Physics{.gravity = {0, switches.gravity ? -9.81 : 0, 0},
                              .grab = sc::Grabbing{.mode = switches.lift ? sc::DragMode::kCamera
                                                                         : sc::DragMode::kFloor,
                                                   .anyone = true}}},
      {"environment.sky"});
  edit.UpdateNode("sun", {.light = sc::Light{.color = sc::Rgb(switches.night ? 0x8aa0e0 : 0xfff2dc),
                                             .intensity = switches.night ? 0.4 : 2.6}});
  edit.UpdateNode("firelight", {.light = sc::Light{.intensity = switches.night ? 14 : 4}});
  const sc::Post effects{
      .fxaa = true, .vignette = sc::Vignette{.size = 0.3}, .effects = {sc::Shader{scanlines_}}};
  edit.UpdateNode("camera", {.camera = sc::Camera{.post = switches.effects ? effects : sc::Post{}}},
                  {"camera.post"});
}

void World::Spawn(bool crate, sc::Edit& edit) {
  const auto id = [](int number) { return "spawned " + std::to_string(number); };
  if (spawned_ >= kMostSpawned)
    edit.SetNode(id(spawned_ - kMostSpawned), {}).DeleteSubtree(id(spawned_ - kMostSpawned));
  const glm::dvec3 position{Between(-3, 3), Between(4, 6), Between(-2, 3)};
  edit.SetNode(id(spawned_++), crate ? Crate(position) : Ball(position));
}

}  // namespace sandbox
