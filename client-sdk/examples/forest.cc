// A valley of 50,000 instanced trees, each with a ground shadow, and mist that pools in its floor.
//
//   scenecast-forest            builds the scene "forest"
//   scenecast-forest OUT.png    and renders it

#include <iostream>
#include <numbers>
#include <random>

#include <scenecast/scenecast.h>

namespace {

namespace sc = scenecast;

constexpr size_t kTrees = 50'000;
constexpr float kHalfWidth = 900;
constexpr float kTurn = 2 * std::numbers::pi_v<float>;
constexpr uint32_t kGroundLayer = 2;

float GroundHeight(float x, float z) {
  const float from_river = (x - 110 * std::sin(z / 190) - 30 * std::sin(z / 70)) / 250;
  const float sides = 1 - std::exp(-from_river * from_river);
  return sides * (95 + 34 * std::sin(x / 150 + 1) * std::cos(z / 125) +
                  12 * std::sin(x / 47 + z / 61)) +
         2 * std::sin(x / 19) * std::sin(z / 23);
}

// Above 0 in woodland, and below it in clearings.
float Woodland(float x, float z) {
  return 0.55F + std::sin(x / 83 + 2) * std::sin(z / 97) + 0.5F * std::sin(x / 31 - z / 43);
}

sc::Triangles Terrain() {
  constexpr uint32_t kCells = 200;
  sc::Triangles mesh;
  for (uint32_t row = 0; row <= kCells; ++row) {
    for (uint32_t column = 0; column <= kCells; ++column) {
      const glm::vec2 at = (glm::vec2(column, row) * (2.0F / kCells) - 1.0F) * kHalfWidth;
      const float open = std::clamp(0.5F - Woodland(at.x, at.y) / 2, 0.0F, 1.0F);
      mesh.positions.insert(mesh.positions.end(), {at.x, GroundHeight(at.x, at.y), at.y});
      mesh.colors.insert(mesh.colors.end(), {0.42F + 0.2F * open, 0.52F + 0.14F * open, 0.26F, 1});
      if (row == kCells || column == kCells) continue;
      const uint32_t here = row * (kCells + 1) + column;
      const uint32_t next = here + kCells + 1;
      mesh.indices.insert(mesh.indices.end(), {here, next, here + 1, here + 1, next, next + 1});
    }
  }
  return mesh;
}

void AddCone(sc::Triangles& mesh, uint32_t sides, float radius, float bottom, float top,
             const glm::vec3& color) {
  const auto add = [&](const glm::vec3& position, float shade) {
    mesh.positions.insert(mesh.positions.end(), {position.x, position.y, position.z});
    mesh.colors.insert(mesh.colors.end(), {color.r * shade, color.g * shade, color.b * shade, 1});
  };
  const auto tip = static_cast<uint32_t>(mesh.positions.size() / 3);
  add({0, top, 0}, 0.75F);
  for (uint32_t side = 0; side < sides; ++side) {
    const float angle = kTurn * static_cast<float>(side) / static_cast<float>(sides) + bottom;
    add({radius * std::sin(angle), bottom, radius * std::cos(angle)}, 1);
    mesh.indices.insert(mesh.indices.end(), {tip, tip + 1 + side, tip + 1 + (side + 1) % sides});
  }
}

// White, so that each instance's colour is its own.
sc::Triangles Fir() {
  sc::Triangles mesh;
  AddCone(mesh, 4, 0.35F, -0.5F, 5, {0.75F, 0.45F, 0.45F});
  AddCone(mesh, 7, 2.3F, 1.6F, 6, glm::vec3(0.85F));
  AddCone(mesh, 7, 1.75F, 3.9F, 8, glm::vec3(0.93F));
  AddCone(mesh, 7, 1.15F, 6.2F, 10, glm::vec3(1));
  return mesh;
}

sc::Instances Planting() {
  std::mt19937 generator(3);
  const auto random = [&] { return static_cast<float>(generator() >> 8) / (1 << 24); };
  sc::Instances trees;
  while (trees.positions.size() < 3 * kTrees) {
    const float x = (2 * random() - 1) * kHalfWidth;
    const float z = (2 * random() - 1) * kHalfWidth;
    if (random() > 0.04F + std::max(0.0F, Woodland(x, z))) continue;
    const float size = 0.7F + 0.8F * random();
    const float half_turn = kTurn * random() / 2;
    const bool larch = random() < 0.07F;
    const glm::vec3 color =
        (larch ? glm::vec3(0.85F, 0.62F, 0.2F) : glm::vec3(0.2F, 0.42F, 0.25F)) *
        (0.75F + 0.4F * random());
    trees.positions.insert(trees.positions.end(), {x, GroundHeight(x, z), z});
    trees.rotations.insert(trees.rotations.end(), {0, std::sin(half_turn), 0, std::cos(half_turn)});
    trees.scales.insert(trees.scales.end(), {size, size * (0.9F + 0.3F * random()), size});
    trees.colors.insert(trees.colors.end(), {color.r, color.g, color.b, 1});
  }
  return trees;
}

sc::Edit Forest() {
  const sc::Fog mist{.density = 0.012, .height = 8, .height_falloff = 0.075};
  const sc::GroundShadow shadow{.floor = sc::Drape{.layer_mask = kGroundLayer},
                                .opacity = 1,
                                .aim = "sun",
                                .offset = 1.3,
                                .stretch = 2,
                                .fade_height = 20};
  sc::Edit edit;
  edit.ClearScene().SetScene({.environment = sc::Environment{
                                  sc::Rgb(0xe4e8ec), sc::Ambient{sc::Rgb(0xc8d8ff), 0.5}, mist}});
  edit.SetNode("camera", {.position = {215, GroundHeight(215, 640) + 62, 640},
                          .look_at = {-40, 10, 300},
                          .camera = sc::Camera{.near = 1, .far = 2500}});
  edit.SetNode("sun", {.position = {-8, 6, 5},
                       .look_at = {0, 0, 0},
                       .light = sc::Light{sc::LightType::kDirectional, sc::Rgb(0xffe8c8), 4}});
  edit.SetNode("ground", {.layers = kGroundLayer, .mesh = sc::Mesh{Terrain()}});
  edit.SetNode("trees",
               {.mesh = sc::Mesh{Fir()}, .instances = Planting(), .ground_shadow = shadow});
  return edit;
}

absl::Status Run(const char* picture) {
  const auto client = sc::Client::Connect({.author = "forest"});
  if (!client.ok()) return client.status();
  const auto scene = client->OpenScene("forest");
  if (!scene.ok()) return scene.status();
  const auto built = scene->Commit(Forest());
  if (!built.ok() || picture == nullptr) return built.status();
  const auto still = scene->Render({.shot = {1920, 1080}});
  return still.ok() ? still->Save(picture) : still.status();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::cerr << "usage: scenecast-forest [OUT.png]\n";
    return 2;
  }
  const absl::Status status = Run(argc > 1 ? argv[1] : nullptr);
  if (!status.ok()) std::cerr << "scenecast-forest: " << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
