#include "server/render/passes/picker.h"

#include "server/batch/snap.h"
#include "server/render/channel_reader.h"

namespace scenecast::render {
namespace {

scene::Viewpoint Widened(scene::Viewpoint ray, double factor) {
  if (ray.lens.orthographic_height) *ray.lens.orthographic_height *= factor;
  ray.lens.fov_degrees =
      glm::degrees(2 * std::atan(factor * std::tan(glm::radians(ray.lens.fov_degrees) / 2)));
  return ray;
}

// The identity pass's texels of a square around the ray. None if the engine has failed.
std::vector<glm::vec4> DrawAround(const scene::PickRay& line, const batch::CullView& square,
                                  ResidentScene& resident, RenderResources& resources) {
  // Lines and points reach beyond their bounds, so it plans for more than it draws.
  constexpr double kWidestLine = 256;
  UploadBudget unlimited(resources.executor.engine(), {});
  resident.Face(line.camera);
  resources.scene_pass.Begin(resident);
  resources.scene_pass.Prepare({Widened(line.camera, square.size.width), square.size},
                               {Widened(line.ray, kWidestLine + square.size.width), square.size},
                               {}, unlimited);
  resources.scene_pass.Narrow(square);
  const TargetRef target =
      resources.executor.targets().Take(square.size, Format::RGBA32F, /*with_depth=*/true);
  resources.scene_pass.Draw(Pass::kIdentity, ViewportOf(*target));
  std::vector<glm::vec4> texels;
  if (!resources.readback.Start({ReadbackRing::Into(*target, texels)}).get().status.ok())
    texels.clear();
  return texels;
}

std::optional<batch::Snapped> SnapAmong(std::span<const glm::vec4> texels, batch::SnapPatch patch,
                                        const batch::Batcher& batcher) {
  for (const glm::vec4& texel : texels) {
    const std::optional<batch::Slot> slot = batcher.SlotOf(texel.y);
    patch.depths.push_back(slot ? texel.x : 0);
    patch.slots.push_back(slot && batcher.store()[*slot].kind.cap ? batcher.UncutSlotOf(*slot)
                                                                  : slot.value_or(batch::kNoSlot));
  }
  return batch::SnapIn(patch, batcher.store());
}

}  // namespace

scene::PickHit CastPickRay(const scene::PickRay& line, ResidentScene& resident,
                           RenderResources& resources) {
  const uint32_t side = line.snap > 0 ? 2 * static_cast<uint32_t>(line.snap + 2) + 1 : 1;
  const batch::CullView square{Widened(line.ray, side), {side, side}};
  const std::vector<glm::vec4> texels = DrawAround(line, square, resident, resources);
  if (texels.empty()) return {};
  const glm::vec4& texel = texels[texels.size() / 2];
  const batch::Batcher& batcher = resident.batcher();
  const batch::Snapped under{v1::SNAP_SURFACE, batcher.SlotOf(texel.y).value_or(batch::kNoSlot),
                             line.ray.position + line.direction() * double{texel.x}};
  const batch::Snapped found =
      line.snap > 0 ? SnapAmong(texels, {square, line.snap}, batcher).value_or(under) : under;
  if (found.slot == batch::kNoSlot) return {};
  const batch::Batcher::Source source = batcher.SourceOf(found.slot);
  scene::PickHit pick_hit{
      source.node->id,
      std::string(source.part),
      source.instance,
      found.point,
      found.kind == v1::SNAP_SURFACE ? glm::dvec3(NormalOfCode(texel.z)) : found.normal,
      line.snap > 0 ? glm::distance(found.point, line.ray.position) : texel.x};
  if (line.snap > 0) pick_hit.snap = found.kind;
  pick_hit.edge = found.edge;
  const glm::dvec3 local =
      glm::inverse(scene::Replica::WorldFromPart(
          *source.node, resident.replica().PartOf(*source.node, pick_hit.part))) *
      glm::dvec4(found.point, 1);
  // A scale of zero has no inverse.
  pick_hit.local_point = std::isfinite(glm::length(local)) ? local : glm::dvec3(0);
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
