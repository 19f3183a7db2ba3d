// The snippets of docs/guides/sdk.md, as one program.

#include <iostream>

#include <scenecast/player.h>
#include <scenecast/scenecast.h>

namespace sc = scenecast;

void Must(const absl::Status& status) {
  if (status.ok()) return;
  std::cerr << status.message() << "\n";
  std::exit(1);
}

template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

int main() {
  const sc::Client client = Must(sc::Client::Connect({.author = "tour"}));
  const sc::RemoteScene scene = Must(client.OpenScene("tour"));

  sc::Edit edit;
  edit.SetMaterial("gold", {.base_color = sc::Rgb(0xd8a030), .metallic = 1, .roughness = 0.3});
  edit.SetNode("ball", {.mesh = sc::Mesh{.shape = sc::Sphere{.radius = 1}, .material = "gold"}});
  const sc::Position built = Must(scene.Commit(edit)).position;

  Must(scene.Commit(sc::Edit()
                        .RequireUnchanged({.node = "ball", .field = "position"}, built)
                        .UpdateNode("ball", {.position = {0, 1, 0}})));

  sc::Pipeline pipeline = Must(scene.OpenPipeline());
  for (int i = 1; i <= 100; ++i) {
    Must(pipeline.Send(sc::Edit().UpdateNode("ball", {.scale = {1, 1 + i / 100.0, 1}})));
  }
  const sc::Position stretched = Must(pipeline.Flush()).position;

  const sc::GroundShadow shadow{.floor = 0.0, .aim = glm::dvec3(1, 0, 0), .stretch = 2};
  Must(scene.Commit(sc::Edit().UpdateNode("ball", {.ground_shadow = shadow})));

  const sc::Instances row{.positions = {-2, 0, 0, 0, 0, 0, 2, 0, 0}};
  Must(scene.Commit(sc::Edit().SetNode("posts", {.mesh = sc::Mesh{sc::Box{}}, .instances = row})));
  Must(scene.Commit(sc::Edit()
                        .WriteInstances("posts", {.first = 2, .colors = {1, 0, 0, 1}})
                        .RemoveInstances("posts", std::array{1U})));

  const sc::Poses poses{
      .ids = {"ball", "posts"}, .positions = {0, 2, 0, 0, 0, -3}, .in_seconds = 1};
  Must(scene.Commit(sc::Edit().MoveNodes(poses)));

  sc::MeshBuilder lamp;
  lamp.SetColor(sc::Rgb(0x404448)).SetGrain(0.5).AddCylinder({4, 0, 0}, {4, 2, 0}, 0.1);
  lamp.SetEmissive(2, sc::Rgb(0xffe0a0)).AddSphere({4, 2.2, 0}, 0.25);
  sc::Triangles triangles = Must(lamp.Build());
  Must(scene.Commit(sc::Edit().SetNode("lamp", {.mesh = sc::Mesh{triangles}})));

  triangles.positions[1] += 0.1;
  Must(scene.Commit(
      sc::Edit().WriteVertices("lamp", {.positions = triangles.positions}).Volatile()));

  const sc::Emitter fountain{.rate = 400,
                             .lifespan = {1.0, 1.6},
                             .speed = {5, 7},
                             .spread = 30,
                             .gravity = {0, -9.81, 0},
                             .size = 0.12,
                             .alpha = sc::Eased(1, 0),
                             .color = {sc::Rgb(0xffee88), sc::Rgb(0xff6a20)},
                             .frame = "star"};
  Must(scene.Commit(sc::Edit().SetNode("fountain", {.emitter = fountain})));

  sc::ParticleWatch watch = Must(scene.WatchParticles({.ids = {"fountain"}}));
  Must(scene.Commit(sc::Edit()
                        .SpawnEffect({.effect = "explosion", .position = {3, 0, 0}})
                        .BurstParticles("fountain", 50)));
  std::cout << Must(watch.Next()).events.size() << " were born\n";

  const sc::Still still = Must(scene.Render({.shot = {640, 360}, .depth = true, .ids = true}));
  std::cout << "in the middle: " << still.NodeAt(320, 180) << "\n";
  Must(still.Save("tour.png"));

  sc::Player player(Must(scene.OpenView({.shot = {1280, 720}, .stream = {.max_fps = 30}})));
  const sc::Frame frame = Must(player.WaitFor(stretched));
  const sc::Image image = frame.ToImage();

  const sc::FreeCamera above{.position = {0, 8, 0}, .look_at = {0, 0, 0}};
  const uint64_t input = Must(player.view().Update({.shot = sc::Shot{333, 333, above}}));
  while (Must(player.Next()).packet().input_sequence < input) {
  }

  std::cout << "played " << image.width << "x" << image.height << "\n";
}
