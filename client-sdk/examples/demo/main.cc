// An armillary sphere and a campfire under a roof, in mist and rain, built and animated through the
// SDK.
//
//   scenecast-demo           animates the scene "demo" until it is stopped
//   scenecast-demo FOLDER    writes demo.png and demo.mp4 there

#include <iostream>
#include <thread>

#include <scenecast/record.h>

#include "armillary.h"
#include "camp.h"

namespace demo {
namespace {

constexpr double kLoopSeconds = 8;

sc::Edit Build(sc::ClockMode clock) {
  sc::Edit edit;
  edit.ClearScene().SetScene({
      .clock = clock,
      .environment = sc::Environment{sc::Rgb(0x1a2238), sc::Ambient{sc::Rgb(0xb4c8ff), 0.45}},
      .materials = {{"ground", {.base_color = sc::Rgb(0x444a5a), .roughness = 0.42}}},
  });
  const sc::Fog fog{.mode = sc::FogMode::kExp2, .density = 0.03, .scattering = 1};
  edit.SetNode("camera",
               {.camera = sc::Camera{.fov_degrees = 35,
                                     .near = 0.5,
                                     .far = 80,
                                     .fog = fog,
                                     .post = sc::Post{.tone_mapper = sc::ToneMapper::kAces}}});
  edit.SetNode("sun", {.position = {-1.6, 9, -3.2},
                       .look_at = {0, 0, 0},
                       .light = sc::Light{.type = sc::LightType::kDirectional,
                                          .color = sc::Rgb(0xd8e4ff),
                                          .intensity = 1.5,
                                          .fog_intensity = 0}});
  edit.SetNode("ground", {.mesh = sc::Mesh{sc::Plane{{160, 160}}, "ground"},
                          .collider = sc::Collider{sc::HalfSpace{}}});
  AddArmillary(edit);
  AddCamp(edit);
  return edit;
}

sc::Edit Animate(double seconds) {
  const double angle = kTurn * seconds / kLoopSeconds;
  sc::Edit edit;
  edit.UpdateNode("camera", {.position = glm::angleAxis(0.1 * std::sin(angle), kY) *
                                         glm::dvec3(-2.4, 5.6, 14.5),
                             .look_at = {-3, 1.4, 0}});
  TurnArmillary(angle, edit);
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
}  // namespace demo

int main(int argc, char** argv) {
  if (std::error_code error;
      argc > 2 || (argc == 2 && !std::filesystem::is_directory(argv[1], error))) {
    std::cerr << "usage: scenecast-demo [FOLDER]\n";
    return 2;
  }
  const absl::Status status = demo::Run(argc > 1 ? argv[1] : nullptr);
  if (!status.ok()) std::cerr << "scenecast-demo: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
