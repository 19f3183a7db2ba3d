#include "server/render/passes/floor_shadow_map.h"

#include "server/render/passes/frame_cache_key.h"
#include "server/render/passes/render_resources.h"

namespace scenecast::render {
namespace {

struct FloorDetail {
  image::Size size;
  int bearings = 0;
  int steps = 0;
};
constexpr FloorDetail kFineFloor{{320, 320}, 16, 16};
constexpr FloorDetail kCoarseFloor{{96, 96}, 10, 10};

}  // namespace

std::optional<FloorSquare> FloorShadowMap::Update(ResidentScene& resident,
                                                  const batch::CullView& camera, bool quick,
                                                  RenderResources& resources,
                                                  UploadBudget& budget) {
  const scene::Settings& settings = resident.replica().settings();
  if (!settings.floor_shadow) {
    *this = {};
    return std::nullopt;
  }
  const bool follows_clock =
      settings.wind.frequency > 0 || resident.items().palette().has_shaders();
  std::string key;
  for (const scene::Section& section : camera.viewpoint.lens.sections)
    AppendBytes(key, section.normal, section.offset);
  const scene::UpAxis& up = settings.up;
  AppendBytes(key, up.z, resident.items().changes().shapes(), camera.viewpoint.lens.layer_mask,
              follows_clock ? resident.replica().position().tick : 0);
  if (key == key_ && (quick || !coarse_)) return square_;

  // In upright axes.
  assets::Bounds content;
  const std::span<const glm::dvec3> outline = resident.content().outline();
  for (const glm::dvec3& point : outline) content.Add(up.ToUpright(point));
  const double height = settings.floor_shadow->height.value_or(content.min.y);
  if (content.empty() || content.min == content.max || content.max.y < height) return std::nullopt;
  // The shadow spreads about as far as its casters are high, unless they are slender.
  const double footprint = 2 * std::max(content.half_size().x, content.half_size().z);
  const double tall = content.max.y - height;
  const FloorSquare square{nullptr,
                           up.FromUpright({content.center().x, height, content.center().z}),
                           1.25 * footprint + std::min(2 * tall, 1.5 * footprint + tall / 4),
                           settings.floor_shadow->opacity};
  const FloorDetail detail = quick && !key_.empty() ? kCoarseFloor : kFineFloor;

  // Of the two cameras, over the floor.
  const double margin = square.width / 8;
  const glm::dvec2 cameras(tall + 2 * margin, std::min(content.min.y - height, 0.0) - 2 * margin);
  std::array<TargetRef, 2> views;
  for (int i = 0; i < 2; ++i) {
    batch::CullView view{
        .viewpoint = {square.middle + up.direction() * cameras[i],
                      up.rotation() *
                          glm::quatLookAt(glm::dvec3(0, i == 0 ? -1 : 1, 0), {0, 0, -1})},
        .size = detail.size,
        .casters = batch::Casters::kAll,
        .software = camera.software};
    view.viewpoint.lens.orthographic_height = square.width;
    view.viewpoint.lens.near = margin;
    view.viewpoint.lens.far = cameras[0] - cameras[1];
    view.SeeContentOf(camera);
    resources.scene_pass.Prepare(view, view, {}, budget);
    if (budget.backlog() > 0) return std::nullopt;
    views.at(i) = resources.executor.targets().Take(view.size, Format::RG32F, /*with_depth=*/true);
    resources.scene_pass.Draw(Pass::kReceivers, ViewportOf(*views.at(i)));
  }
  const TargetRef heights = resources.executor.Filter(
      {"floor_heights"}, detail.size, Format::RGBA32F, [&](MaterialParameters& parameters) {
        parameters.Set("views", glm::vec3(cameras, square.width));
        parameters.Set("above", TextureOf(views[0]));
        parameters.Set("below", TextureOf(views[1]));
        parameters.Set("slots", resident.slots());
      });
  const TargetRef noisy = resources.executor.Filter(
      {"floor_occlusion"}, detail.size, Format::RGBA16F, [&](MaterialParameters& parameters) {
        parameters.Set("bearings", detail.bearings);
        parameters.Set("steps", detail.steps);
        parameters.Set("heights", TextureOf(heights));
      });
  occlusion_ = resources.post_processor.Blur(noisy, 1.6F);
  coarse_ = detail.size != kFineFloor.size;
  key_ = std::move(key);
  ++version_;
  square_ = square;
  square_.occlusion = TextureOf(occlusion_);
  return square_;
}

}  // namespace scenecast::render
