#include "tests/support/heavy_loads.h"

#include "wire/status/status_macros.h"

namespace scenecast::test {
namespace {

Edit Floor(const std::string& material = "") {
  return Edit()
      .SetNode("camera", {.position = {0, 12, 6}, .look_at = {0, 0, 0}, .camera = Camera{}})
      .SetNode("floor", {.mesh = Mesh{Plane{{100, 100}}, material}});
}

// On a floor, in a square of 16 metres.
Edit Balls(size_t count) {
  Instances balls;
  const auto side = static_cast<size_t>(std::ceil(std::sqrt(count)));
  const float spacing = 16 / static_cast<float>(side);
  for (size_t i = 0; i < count; ++i) {
    const glm::vec2 cell(i % side, i / side);
    balls.positions.insert(balls.positions.end(), {cell.x * spacing - 8, 1, cell.y * spacing - 8});
  }
  return Floor().SetNode("balls", {.mesh = Mesh{Sphere{spacing * 0.4}}, .instances = balls});
}

std::string Waves(int count, bool as_loop) {
  std::string text = "void shadeSurface(inout Surface s) { float x = s.position.x;\n";
  if (as_loop)
    text += "for (int i = 0; i < " + std::to_string(count) + "; ++i) x = sin(x + s.position.z);\n";
  for (int i = 0; !as_loop && i < count; ++i)
    text += "x = sin(x * " + std::to_string(i) + ".5 + s.position.z);\n";
  return text + "s.color.r = x; }";
}

}  // namespace

Edit BlendedLayers(size_t count) {
  return Edit()
      .SetNode("camera", {.position = {0, 0, 5}, .camera = Camera{}})
      .SetNode("layers", {.opacity = 0.5,
                          .billboard = Billboard{{50, 50}},
                          .instances = Instances{std::vector<float>(3 * count)}});
}

absl::StatusOr<Edit> ShadedFloor(const RemoteScene& scene, const std::string& shader) {
  ASSIGN_OR_RETURN(const Asset code, scene.Upload(shader));
  return Floor("lava").SetMaterial("lava", {.shader = Shader{code}});
}

Edit RestlessBodies(int count) {
  Edit edit = Edit()
                  .SetScene({.clock = ClockMode::kManual})
                  .SetNode("ground", {.collider = Collider{.shape = HalfSpace{}, .bounciness = 1}});
  for (int i = 0; i < count; ++i) {
    edit.SetNode("ball" + std::to_string(i),
                 {.position = glm::dvec3(glm::ivec3(i % 20 * 2, 5, i / 20 * 2)),
                  .collider = Collider{.shape = Sphere{}, .bounciness = 1},
                  .body = Body{.can_sleep = false, .velocity = {3, 0, 0}}});
  }
  return edit;
}

std::vector<HeavyLoad> HeavyLoads(double size) {
  const auto scaled = [size](double amount) {
    return static_cast<uint32_t>(std::max(1.0, amount * size));
  };
  const auto side = static_cast<uint32_t>(8192 * std::sqrt(size));
  const Shot usual{1280, 720};
  return {
      {"large_still",
       {side, side},
       [](const RemoteScene&) {
         const Post post{.ambient_occlusion = AmbientOcclusion{},
                         .depth_of_field = DepthOfField{},
                         .bloom = Bloom{}};
         return Balls(100).UpdateNode("camera", {.camera = Camera{.post = post}});
       }},
      {"blended_quads", usual, [=](const RemoteScene&) { return BlendedLayers(scaled(20'000)); }},
      {"probes", usual,
       [=](const RemoteScene&) {
         Edit edit = Balls(scaled(400));
         for (uint32_t i = 0; i < scaled(8); ++i)
           edit.SetNode("probe" + std::to_string(i),
                        {.position = {i, 3, 0}, .probe = Probe{.resolution = 16 + scaled(496)}});
         return edit;
       }},
      {"slow_shader", usual,
       [=](const RemoteScene& scene) {
         return ShadedFloor(scene, Waves(static_cast<int>(scaled(20'000)), /*as_loop=*/true));
       }},
      {"triangles", usual, [=](const RemoteScene&) { return Balls(scaled(12'000)); }},
      {"particles", usual,
       [=](const RemoteScene&) {
         return Floor()
             .SetNode("smoke", {.emitter = Emitter{.rate = scaled(1e6), .max = scaled(2e6)}})
             .SetScene({.clock = ClockMode::kManual})
             .Step(2);
       }},
      {"shadowed_lamps", usual,
       [=](const RemoteScene&) {
         Edit edit = Balls(scaled(400));
         for (uint32_t i = 0; i < scaled(16); ++i)
           edit.SetNode("lamp" + std::to_string(i),
                        {.position = {i - 8.0, 4, 0}, .light = Light{.cast_shadows = true}});
         return edit;
       }},
      {"first_use_of_a_shader", usual,
       [=](const RemoteScene& scene) {
         // No two are the same, or the driver's cache on disk would have it.
         const auto unique =
             std::chrono::system_clock::now().time_since_epoch().count() % 1'000'000;
         return ShadedFloor(scene, Waves(static_cast<int>(scaled(200)), /*as_loop=*/false) +
                                       "void finishColor(Surface s, inout vec3 c) { c.g *= 0." +
                                       std::to_string(unique) + "; }");
       }},
  };
}

}  // namespace scenecast::test
