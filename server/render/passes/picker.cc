#include "server/render/passes/picker.h"

namespace scenecast::render {
namespace {

// As identityOf in tables.glsl folds it.
glm::dvec3 NormalOf(float code) {
  const auto word = static_cast<uint32_t>(code);
  const glm::dvec2 point = glm::dvec2(word >> 12, word & 4095) / 2047.0 - 1.0;
  const double z = 1 - std::abs(point.x) - std::abs(point.y);
  return glm::normalize(
      glm::dvec3(point - std::max(-z, 0.0) * (glm::step(0.0, point) * 2.0 - 1.0), z));
}

scene::Viewpoint Widened(scene::Viewpoint ray) {
  constexpr double kWidestLine = 256;
  if (ray.lens.orthographic_height) *ray.lens.orthographic_height *= kWidestLine;
  ray.lens.fov_degrees =
      std::min(ray.lens.fov_degrees * kWidestLine, std::max(ray.lens.fov_degrees, 170.0));
  return ray;
}

}  // namespace

scene::PickHit CastPickRay(const scene::PickRay& line, ResidentScene& resident,
                           RenderResources& resources) {
  constexpr image::Size kOnePixel{1, 1};
  UploadBudget unlimited(resources.executor.engine(), {});
  resident.Face(line.camera.position);
  resources.scene_pass.Begin(resident);
  // Lines and points reach beyond their bounds, so it plans for more than it draws.
  resources.scene_pass.Prepare({line.camera, kOnePixel}, {Widened(line.ray), kOnePixel}, {},
                               unlimited);
  resources.scene_pass.Narrow({line.ray, kOnePixel});
  const TargetRef target =
      resources.executor.targets().Take(kOnePixel, Format::RGBA32F, /*with_depth=*/true);
  resources.scene_pass.Draw(Pass::kIdentity, ViewportOf(*target));
  std::vector<glm::vec4> texels;
  if (!resources.readback.Start({ReadbackRing::Into(*target, texels)}).get().status.ok()) return {};
  const glm::vec4& texel = texels.front();
  const std::optional<batch::Slot> slot = resident.batcher().SlotOf(texel.y);
  if (!slot) return {};

  const batch::Batcher::Source source = resident.batcher().SourceOf(*slot);
  scene::PickHit pick_hit{source.node->id,   std::string(source.part),
                          source.instance,   line.ray.position + line.direction() * double{texel.x},
                          NormalOf(texel.z), texel.x};
  for (const scene::Replica::Node* node = source.node; node != nullptr && pick_hit.body.empty();
       node = node->parent) {
    if (const auto& pose = node->record->simulated) {
      pick_hit.body = node->id;
      pick_hit.in_body = glm::inverse(pose->rotation) * (pick_hit.point - pose->position);
    }
  }
  return pick_hit;
}

}  // namespace scenecast::render
