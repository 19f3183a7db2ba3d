// An armillary sphere with rippling columns around it and a campfire in the mist, built and
// animated through the SDK.
//
//   scenecast-demo           animates the scene "demo" until it is stopped
//   scenecast-demo FOLDER    writes demo.png and demo.mp4 there

#include <iostream>
#include <numbers>
#include <thread>

#include <scenecast/record.h>
#include <scenecast/scenecast.h>

namespace {

namespace sc = scenecast;
using std::to_string;

constexpr double kTurn = 2 * std::numbers::pi;
constexpr double kLoopSeconds = 8;
constexpr int kColumns = 56;
constexpr int kRings = 3;
constexpr int kMoons = 5;
constexpr glm::dvec3 kX(1, 0, 0);
constexpr glm::dvec3 kY(0, 1, 0);

// Spins an outline of (radius, height) points about the Y axis.
sc::Triangles Lathe(const std::vector<glm::dvec2>& outline, bool smooth) {
  constexpr uint32_t kSteps = 96;
  sc::Triangles mesh;
  for (size_t i = 0; i + 1 < outline.size(); ++i) {
    for (size_t end = i; end <= i + 1; ++end) {
      if (smooth && end == i && i > 0) continue;
      for (uint32_t step = 0; step < kSteps; ++step) {
        const glm::vec3 point =
            glm::angleAxis(kTurn * step / kSteps, kY) * glm::dvec3(outline[end], 0);
        mesh.positions.insert(mesh.positions.end(), {point.x, point.y, point.z});
      }
    }
    const uint32_t upper = mesh.positions.size() / 3 - kSteps;
    const uint32_t lower = upper - kSteps;
    for (uint32_t a = 0; a < kSteps; ++a) {
      const uint32_t b = (a + 1) % kSteps;
      mesh.indices.insert(mesh.indices.end(),
                          {lower + a, lower + b, upper + b, lower + a, upper + b, upper + a});
    }
  }
  return mesh;
}

sc::Triangles Hoop(double radius) {
  std::vector<glm::dvec2> outline;
  for (int i = 0; i <= 16; ++i) {
    outline.emplace_back(radius - 0.06 * std::cos(kTurn * i / 16),
                         -0.06 * std::sin(kTurn * i / 16));
  }
  return Lathe(outline, true);
}

sc::Color Rainbow(double turns) {
  const auto wave = [&](double phase) {
    return static_cast<float>(0.58 + 0.36 * std::cos(kTurn * (turns + phase)));
  };
  return {wave(0), wave(0.72), wave(0.45)};
}

void AddCampfire(sc::Edit& edit) {
  edit.SetMaterial("log", {.base_color = sc::Rgb(0x4a3020)});
  edit.SetNode("campfire", {.position = {-5.3, 0, 1.4},
                            .effect = sc::PlayEffect{.name = "fire", .scale = 1.5}});
  edit.SetNode("firelight",
               {.parent = "campfire",
                .position = {0, 0.8, 0},
                .light = sc::Light{.color = sc::Rgb(0xff9a40), .intensity = 7, .range = 6}});
  for (int i = 0; i < 11; ++i) {
    const glm::dquat around = glm::angleAxis(kTurn * i / 11, kY);
    edit.SetNode("hearth" + to_string(i), {.parent = "campfire",
                                           .position = around * glm::dvec3(0.72, 0.04, 0),
                                           .rotation = around,
                                           .scale = {0.28, 0.2 + 0.04 * (i % 3), 0.38},
                                           .tint = sc::Rgb(0x909090),
                                           .mesh = sc::Mesh{sc::Sphere{}, "stone"}});
    if (i % 2 == 1) continue;
    edit.SetNode("log" + to_string(i),
                 {.parent = "campfire",
                  .position = around * glm::dvec3(0.27, 0.2, 0),
                  .rotation = around * glm::angleAxis(-0.6, glm::dvec3(0, 0, 1)),
                  .mesh = sc::Mesh{sc::Box{{0.7, 0.11, 0.11}}, "log"}});
  }
}

sc::Edit Build(sc::ClockMode clock) {
  sc::Edit edit;
  edit.ClearScene().SetScene({
      .clock = clock,
      .environment = sc::Environment{sc::Rgb(0x46526e), sc::Ambient{sc::Rgb(0xc4d4ff), 0.4}},
      .materials =
          {{"ground", {.base_color = sc::Rgb(0x2a3247)}},
           {"stone", {.base_color = sc::Rgb(0xd9d4c9), .roughness = 0.7}},
           {"brass", {.base_color = sc::Rgb(0xffd08a), .metallic = 1, .roughness = 0.28}},
           {"steel", {.base_color = sc::Rgb(0xf2f4f8), .metallic = 1, .roughness = 0.15}},
           {"glow",
            {.base_color = sc::Rgb(0x604020), .roughness = 0.6, .emissive = sc::Rgb(0xffb45a)}}},
  });
  const sc::Fog mist{.mode = sc::FogMode::kExp2, .density = 0.13, .height_falloff = 0.55};
  edit.SetNode("camera",
               {.camera = sc::Camera{.fov_degrees = 36, .near = 0.5, .far = 80, .fog = mist}});
  AddCampfire(edit);
  edit.SetNode("sun", {.position = {-7, 9, 5},
                       .look_at = {0, 0, 0},
                       .light = sc::Light{.type = sc::LightType::kDirectional,
                                          .color = sc::Rgb(0xfff0dc),
                                          .intensity = 2.4,
                                          .cast_shadows = true}});
  edit.SetNode("ground", {.mesh = sc::Mesh{Lathe({{40, 0}, {0, 0}}, false), "ground"}});
  edit.SetNode(
      "plinth",
      {.mesh = sc::Mesh{Lathe({{2.6, 0}, {2.6, 0.16}, {2.1, 0.16}, {2.1, 0.32}, {0, 0.32}}, false),
                        "stone"}});
  edit.SetNode(
      "stand",
      {.mesh = sc::Mesh{
           Lathe({{0.7, 0.32}, {0.45, 0.38}, {0.2, 0.55}, {0.08, 0.85}, {0.06, 1.1}}, true),
           "brass"}});
  edit.SetNode("core",
               {.position = {0, 2.6, 0},
                .mesh = sc::Mesh{sc::Sphere{0.5}, "glow"},
                .light = sc::Light{.color = sc::Rgb(0xffa550), .intensity = 7, .range = 7}});
  for (int i = 0; i < kRings; ++i) {
    edit.SetNode("ring" + to_string(i), {.parent = i == 0 ? "core" : "ring" + to_string(i - 1),
                                         .mesh = sc::Mesh{Hoop(1.5 - 0.27 * i), "brass"}});
  }
  for (int i = 0; i < kMoons; ++i) {
    edit.SetNode("moon" + to_string(i),
                 {.parent = "core", .mesh = sc::Mesh{sc::Sphere{0.2 + 0.05 * (i % 3)}, "steel"}});
  }
  for (int i = 0; i < kColumns; ++i) {
    const std::string id = "column" + to_string(i);
    edit.SetMaterial(id, {.base_color = Rainbow(1.0 * i / kColumns), .roughness = 0.45});
    edit.SetNode(id, {.rotation = glm::angleAxis(kTurn * i / kColumns, kY),
                      .mesh = sc::Mesh{sc::Box{}, id}});
  }
  return edit;
}

sc::Edit Animate(double seconds) {
  const double angle = kTurn * seconds / kLoopSeconds;
  sc::Edit edit;
  edit.UpdateNode("camera",
                  {.position = glm::angleAxis(0.25 * std::sin(angle), kY) * glm::dvec3(-0.8, 5, 12),
                   .look_at = {-0.8, 1.15, 0}});
  for (int i = 0; i < kRings; ++i) {
    const glm::dquat spin =
        glm::angleAxis(angle + 0.6 + 0.5 * i, i % 2 == 0 ? kY : glm::dvec3(0, 0, 1));
    edit.UpdateNode("ring" + to_string(i),
                    {.rotation = spin * glm::angleAxis(i == 0 ? kTurn / 4 : 0.9, kX)});
  }
  for (int i = 0; i < kMoons; ++i) {
    const glm::dvec3 orbit = glm::angleAxis(kTurn * i / kMoons - angle, kY) * glm::dvec3(2.5, 0, 0);
    edit.UpdateNode("moon" + to_string(i),
                    {.position = glm::angleAxis(0.25, glm::dvec3(0, 0, 1)) * orbit});
  }
  for (int i = 0; i < kColumns; ++i) {
    const double around = kTurn * i / kColumns;
    const double height =
        0.75 + 0.5 * std::sin(4 * around + 2 * angle) + 0.15 * std::sin(7 * around - 3 * angle);
    edit.UpdateNode("column" + to_string(i),
                    {.position = glm::angleAxis(around, kY) * glm::dvec3(3.9, height / 2, 0),
                     .scale = {0.5, height, 0.3}});
  }
  return edit;
}

absl::Status Play(const sc::RemoteScene& scene) {
  absl::Status status = scene.Commit(Build(sc::ClockMode::kRealtime)).status();
  const auto start = std::chrono::steady_clock::now();
  while (status.ok()) {
    const auto now = std::chrono::steady_clock::now();
    status = scene.Commit(Animate(std::chrono::duration<double>(now - start).count())).status();
    std::this_thread::sleep_until(now + std::chrono::microseconds(16'667));
  }
  return status;
}

absl::Status Save(const sc::RemoteScene& scene, const std::filesystem::path& folder) {
  if (const auto built = scene.Commit(Build(sc::ClockMode::kManual)); !built.ok())
    return built.status();
  const auto still = scene.Render({.shot = {1920, 1080}, .edit = Animate(0).Step(3)});
  absl::Status status = still.ok() ? still->Save(folder / "demo.png") : still.status();
  if (!status.ok()) return status;
  std::cout << "wrote " << (folder / "demo.png").string() << std::endl;
  status = sc::Record(scene, folder / "demo.mp4",
                      {.shot = {960, 540}, .seconds = kLoopSeconds, .fps = 24, .animate = Animate});
  if (status.ok()) std::cout << "wrote " << (folder / "demo.mp4").string() << std::endl;
  return status;
}

absl::Status Run(const char* folder) {
  const auto client = sc::Client::Connect({.author = "demo"});
  if (!client.ok()) return client.status();
  const auto scene = client->OpenScene("demo");
  if (!scene.ok()) return scene.status();
  return folder == nullptr ? Play(*scene) : Save(*scene, folder);
}

}  // namespace

int main(int argc, char** argv) {
  if (std::error_code error;
      argc > 2 || (argc == 2 && !std::filesystem::is_directory(argv[1], error))) {
    std::cerr << "usage: scenecast-demo [FOLDER]\n";
    return 2;
  }
  const absl::Status status = Run(argc > 1 ? argv[1] : nullptr);
  if (!status.ok()) std::cerr << "scenecast-demo: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
