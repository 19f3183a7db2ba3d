#include "armillary.h"

namespace demo {
namespace {

using std::to_string;

constexpr int kColumns = 56;
constexpr int kRings = 3;
constexpr int kMoons = 5;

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

sc::Color Rainbow(double turns) {
  const auto wave = [&](double phase) {
    return static_cast<float>(0.58 + 0.36 * std::cos(kTurn * (turns + phase)));
  };
  return {wave(0), wave(0.72), wave(0.45)};
}

}  // namespace

void AddArmillary(sc::Edit& edit) {
  edit.SetMaterial("marble", {.base_color = sc::Rgb(0xe6e1d6), .roughness = 0.7});
  edit.SetMaterial("brass", {.base_color = sc::Rgb(0xffc878), .metallic = 1, .roughness = 0.3});
  edit.SetMaterial("steel", {.base_color = sc::Rgb(0xf2f4f8), .metallic = 1, .roughness = 0.2});
  edit.SetMaterial("glow", {.base_color = sc::Rgb(0x604020),
                            .roughness = 0.6,
                            .emissive = sc::Rgb(0xffb45a),
                            .emissive_intensity = 4});
  const sc::Triangles steps =
      Lathe({{3.3, 0}, {3.3, 0.16}, {3, 0.16}, {3, 0.32}, {0, 0.32}}, false);
  edit.SetNode("plinth",
               {.mesh = sc::Mesh{steps, "marble"}, .collider = sc::Collider{sc::Convex{}}});

  const sc::GroundShadow outline{.floor = 0.32,
                                 .opacity = 0.85,
                                 .aim = "sun",
                                 .fade_height = 30,
                                 .shape = sc::GroundShadowShape::kSilhouette,
                                 .softness = 0.025};
  const auto add = [&](const std::string& id, sc::Node node) {
    node.ground_shadow = outline;
    edit.SetNode(id, node);
  };
  add("stand",
      {.mesh = sc::Mesh{
           Lathe({{0.7, 0.32}, {0.45, 0.38}, {0.2, 0.55}, {0.08, 0.85}, {0.06, 1.1}}, true),
           "brass"}});
  add("core", {.position = {0, 2.6, 0},
               .mesh = sc::Mesh{sc::Sphere{0.45}, "glow"},
               .light = sc::Light{
                   .color = sc::Rgb(0xffa550), .intensity = 9, .range = 6, .fog_intensity = 3}});
  for (int i = 0; i < kRings; ++i) {
    add("ring" + to_string(i), {.parent = i == 0 ? "core" : "ring" + to_string(i - 1),
                                .mesh = sc::Mesh{sc::Torus{1.5 - 0.27 * i, 0.065}, "brass"}});
  }
  for (int i = 0; i < kMoons; ++i)
    add("moon" + to_string(i),
        {.parent = "core", .mesh = sc::Mesh{sc::Sphere{0.16 + 0.04 * (i % 3)}, "steel"}});
  for (int i = 0; i < kColumns; ++i) {
    const std::string id = "column" + to_string(i);
    edit.SetMaterial(id, {.base_color = Rainbow(1.0 * i / kColumns), .roughness = 0.45});
    edit.SetNode(id, {.rotation = glm::angleAxis(kTurn * i / kColumns, kY),
                      .mesh = sc::Mesh{sc::Box{}, id}});
  }
}

void TurnArmillary(double angle, sc::Edit& edit) {
  for (int i = 0; i < kRings; ++i) {
    const glm::dquat spin = glm::angleAxis(angle + 0.6 + 0.5 * i, i % 2 == 0 ? kY : kZ);
    edit.UpdateNode("ring" + to_string(i),
                    {.rotation = spin * glm::angleAxis(i == 0 ? kTurn / 4 : 0.9, kX)});
  }
  for (int i = 0; i < kMoons; ++i) {
    const glm::dvec3 orbit =
        glm::angleAxis(kTurn * i / kMoons - angle, kY) * glm::dvec3(1.95, 0, 0);
    edit.UpdateNode("moon" + to_string(i), {.position = glm::angleAxis(0.25, kZ) * orbit});
  }
  for (int i = 0; i < kColumns; ++i) {
    const double around = kTurn * i / kColumns;
    const double height =
        0.5 + 0.28 * std::sin(4 * around + 2 * angle) + 0.1 * std::sin(7 * around - 3 * angle);
    edit.UpdateNode("column" + to_string(i),
                    {.position = glm::angleAxis(around, kY) * glm::dvec3(3.9, height / 2, 0),
                     .scale = {0.4, height, 0.3}});
  }
}

}  // namespace demo
