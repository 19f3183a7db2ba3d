#include "server/render/passes/occluder_maps.h"

#include <bit>

#include "server/assets/float_bits.h"
#include "server/batch/shadow_plan.h"
#include "server/components/node/placement.h"

namespace scenecast::render {
namespace {

constexpr uint32_t kMapsInASet = 32;
constexpr uint64_t kMostSets = 8;
// In all the maps of a picture, unless one set has more.
constexpr uint64_t kMostTriangles = 80'000'000;
// With a texel that is larger than both, ambient occlusion shows more.
constexpr double kCoarseMetres = 0.1;
constexpr double kCoarsePixels = 16;

struct CasterTotals {
  assets::Bounds bounds;
  uint64_t triangles = 0;
};

CasterTotals CastersIn(const batch::ItemStore& items, const batch::CullView& view) {
  const batch::Gathered gathered = batch::Gather(items, view, /*thrifty=*/false);
  CasterTotals totals;
  for (const batch::Gathered::Batch& batch : gathered.batches) {
    if (!batch.items.empty()) totals.bounds.Add({batch.min, batch.max}, glm::dmat4(1));
    for (const batch::VisibleItem& item : batch.items)
      totals.triangles += (*gathered.geometries[item.geometry])->triangles();
  }
  return totals;
}

}  // namespace

batch::CullView OccluderMaps::ViewToward(const glm::dvec3& direction) const {
  batch::CullView view{
      .viewpoint = {camera_.viewpoint.position + middle_ - direction * (2 * reach_),
                    scene::FacingRotation(direction)},
      .size = {side_, side_},
      .casters = batch::Casters::kSolid,
      .software = camera_.software};
  scene::Camera& lens = view.viewpoint.lens;
  lens.orthographic_height = 2 * radius_;
  lens.near = reach_ / 2;
  lens.far = 3.5 * reach_;
  view.SeeContentOf(camera_);
  return view;
}

std::optional<OccluderMaps> OccluderMaps::Plan(const batch::ItemStore& items,
                                               const batch::CullView& camera,
                                               const scene::EnvironmentLight& light) {
  // As under a sun overhead, floors are left out.
  const assets::Bounds casters = CastersIn(items, {.viewpoint = camera.viewpoint,
                                                   .size = camera.size,
                                                   .sun = glm::dvec3(0, -1, 0),
                                                   .casters = batch::Casters::kSolid})
                                     .bounds;
  if (casters.empty() || casters.min == casters.max) return std::nullopt;
  OccluderMaps maps;
  maps.camera_ = camera;
  maps.middle_ = casters.center();
  maps.radius_ = 1.02 * glm::length(casters.half_size());
  maps.side_ =
      std::clamp(std::bit_ceil(std::min(camera.size.width, camera.size.height)), 128U, 512U);
  const double texel = 2 * maps.radius_ / maps.side_;
  const double distance = glm::length(glm::max(glm::abs(maps.middle_) - casters.half_size(), 0.0));
  if (texel > kCoarseMetres && texel > kCoarsePixels * camera.PixelAt(distance))
    return std::nullopt;

  const assets::Bounds all = batch::ContentOf(items, camera.viewpoint.position);
  maps.reach_ = glm::distance(all.center(), maps.middle_) + glm::length(all.half_size());
  const uint64_t triangles = CastersIn(items, maps.ViewToward({0, 1, 0})).triangles;
  maps.sets_ = std::bit_floor(
      std::clamp<uint64_t>(kMostTriangles / (kMapsInASet * triangles + 1), 1, kMostSets));
  maps.samples_ = assets::SampleLight(*light.panorama, maps.sets_ * kMapsInASet);
  const auto sets = static_cast<float>(maps.sets_);
  for (assets::LightSample& sample : maps.samples_)
    // Each set stands for the whole sphere, in the units of the prefiltered levels.
    sample = {
        camera.up.FromUpright(glm::angleAxis(light.radians, glm::vec3(0, 1, 0)) * sample.direction),
        sample.solid_angle * sets, sample.light * (sets / light.panorama->scale)};
  return maps;
}

void OccluderMaps::Draw(size_t set, Lighting lighting, ScenePass& scene_pass,
                        PassExecutor& executor) {
  Engine& engine = executor.engine();
  if (maps_ == nullptr)
    maps_ = NewAttachment(engine, {side_, side_}, Format::RGBA16F,
                          Texture::Sampler::SAMPLER_2D_ARRAY, kMapsInASet);
  const Engine::Owned<Texture> depth = NewAttachment(engine, {side_, side_}, Format::DEPTH32F);
  drawn_.clear();
  AddTo(lighting);
  lighting.occluders = nullptr;
  UploadBudget unlimited(engine, {});
  for (uint32_t i = 0; i < kMapsInASet; ++i) {
    // One of each run of neighbours, and not always from the same side of it.
    drawn_.push_back(samples_[i * sets_ + (set + size_t{3} * i) % sets_]);
    scene_pass.Prepare(camera_, ViewToward(drawn_.back().direction), lighting, unlimited);
    scene_pass.Draw(Pass::kOccluders, {NewRenderTarget(engine, maps_.get(), depth.get(), i).get(),
                                       {side_, side_},
                                       {0, 0},
                                       glm::vec4(0, 0, 0, -6e4)});
  }
}

void OccluderMaps::AddTo(Lighting& lighting) const {
  std::vector<glm::uvec4>& texels = lighting.table.texels;
  lighting.occluders = maps_.get();
  lighting.occluder_sphere = {middle_, radius_};
  lighting.occluder_texel = texels.size();
  for (const assets::LightSample& sample : drawn_) {
    const glm::dvec3 right = scene::FacingRotation(sample.direction) * glm::dvec3(1, 0, 0);
    for (const glm::vec4& numbers : {glm::vec4(sample.direction, 0), glm::vec4(right, 0),
                                     glm::vec4(sample.light, sample.solid_angle)})
      texels.push_back(BitsOf(numbers));
  }
}

}  // namespace scenecast::render
