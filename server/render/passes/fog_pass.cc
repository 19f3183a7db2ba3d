#include "server/render/passes/fog_pass.h"

#include "server/model/scene_clock.h"
#include "server/render/passes/fog_parameters.h"

namespace scenecast::render {
namespace {

// The features of fog_light.mat.in, fog_volume.mat.in, fog_froxels.mat.in and fog_sum.mat.in.
constexpr uint32_t kLocal = 1;
constexpr uint32_t kCone = 2;
constexpr uint32_t kShadowed = 4;
constexpr uint32_t kManyMaps = 8;
constexpr uint32_t kFaded = 16;
constexpr uint32_t kProjects = 32;
constexpr uint32_t kProfiled = 64;
constexpr uint32_t kRectangle = 128;

constexpr uint32_t kSphere = 1;
constexpr uint32_t kNoise = 2;

constexpr uint32_t kHasLights = 1;
constexpr uint32_t kHasVolumes = 2;

constexpr uint32_t kEachGroup = 1;
constexpr uint32_t kUpToEachGroup = 2;
constexpr uint32_t kUpToEachSlice = 4;
constexpr uint32_t kSlicesInAGroup = 4;

constexpr auto kQuadCorners = [] {
  std::array<uint32_t, size_t{6} * batch::kMostFogSlices> indices{};
  constexpr std::array<uint32_t, 6> kQuad = {0, 1, 2, 2, 1, 3};
  for (size_t i = 0; i < indices.size(); ++i) indices[i] = i / 6 * 4 + kQuad[i % 6];
  return indices;
}();

// Gives a point of the picture at that depth, from its shares of the way right and up, and a 1.
glm::dmat3 PictureAt(const batch::CullView& view, double depth) {
  const glm::dmat4 clip_from_camera = view.viewpoint.clip_from_camera(view.size);
  const glm::dvec4 middle = clip_from_camera * glm::dvec4(0, 0, -depth, 1);
  const glm::dvec2 half = middle.w / glm::dvec2(clip_from_camera[0].x, clip_from_camera[1].y);
  const glm::dvec2 corner =
      (-middle.w - glm::dvec2(middle)) / glm::dvec2(clip_from_camera[0].x, clip_from_camera[1].y);
  return glm::mat3_cast(view.viewpoint.rotation) *
         glm::dmat3({2 * half.x, 0, 0}, {0, 2 * half.y, 0}, {corner, -depth});
}

std::span<const batch::ShadowMap> MapsOf(const batch::FogPlan::Light& light,
                                         const batch::ShadowPlan& shadows) {
  if (!light.own) return {};
  return {std::ranges::lower_bound(shadows.maps, *light.own, {}, &batch::ShadowMap::light),
          std::ranges::upper_bound(shadows.maps, *light.own, {}, &batch::ShadowMap::light)};
}

}  // namespace

struct FogPass::Job {
  const batch::FogPlan& plan;
  const FrameSetup& setup;
  ResidentScene& resident;
  float gain = 1;
  // Of the opaque surfaces, with two texels along each column.
  TargetRef depth;
};

FogPass::FogPass(PassExecutor& executor, ScenePass& scene_pass)
    : executor_(executor),
      scene_pass_(scene_pass),
      quads_(executor.engine().Own(filament::IndexBuffer::Builder()
                                       .indexCount(kQuadCorners.size())
                                       .build(*executor.engine()))),
      blank_(NewBlankTexture(executor.engine())) {
  quads_->setBuffer(*executor.engine(), {kQuadCorners.data(), sizeof(kQuadCorners)});
}

LitFog FogPass::Draw(const batch::FogPlan& plan, const FrameSetup& setup, ResidentScene& resident,
                     float gain) {
  const batch::FroxelGrid& grid = plan.grid;
  const Job job{
      plan, setup, resident, gain,
      executor_.TakeMultisampled({2 * grid.size.width, 2 * grid.size.height}, Format::R32F, 1)};
  scene_pass_.Draw(Pass::kReceivers, ViewportOf(*job.depth));
  const TargetRef lights = plan.lights.empty() ? nullptr : DrawLights(job);
  const TargetRef volumes = plan.volumes.empty() ? nullptr : DrawVolumes(job);
  const MaterialKey material{"fog_froxels", (lights != nullptr ? kHasLights : 0U) |
                                                (volumes != nullptr ? kHasVolumes : 0U)};
  const TargetRef froxels =
      DrawSlices(job, grid.slices, {&material, 1}, [&](size_t, MaterialParameters& parameters) {
        parameters.Set("lights", lights != nullptr ? TextureOf(lights) : blank_.get(), kSmooth);
        parameters.Set("volumes", volumes != nullptr ? TextureOf(volumes) : blank_.get());
      });
  return {AddUp(job, froxels), grid};
}

TargetRef FogPass::DrawSlices(const Job& job, uint32_t slices,
                              std::span<const MaterialKey> materials, const SetUp& set_up) {
  const batch::FroxelGrid& grid = job.plan.grid;
  const batch::CullView& view = job.setup.view;
  TargetRef target =
      executor_.targets().Take({kSlicesInARow * grid.size.width,
                                (slices + kSlicesInARow - 1) / kSlicesInARow * grid.size.height},
                               Format::RGBA16F);
  std::vector<DrawPool::Request> requests;
  for (const MaterialKey& material : materials)
    requests.push_back({material, quads_.get(), size_t{6} * slices});
  const glm::mat3 starts(PictureAt(view, 0));
  const glm::mat3 rays(PictureAt(view, 1) - PictureAt(view, 0));
  const batch::FroxelRectangles everywhere(slices, {0, 0, 1, 1});
  executor_.Draw({}, ViewportOf(*target), requests, [&](size_t i, MaterialParameters& parameters) {
    parameters.SetDepthTest(false);
    SetFogFormula(job.plan.fog, job.gain, view.up, parameters);
    SetFroxelGrid(grid, parameters);
    parameters.Set("starts", starts);
    parameters.Set("rays", rays);
    parameters.Set("rectangles", everywhere);
    parameters.Set("depth", TextureOf(job.depth));
    set_up(i, parameters);
  });
  return target;
}

TargetRef FogPass::DrawLights(const Job& job) {
  const batch::ShadowPlan& shadows = job.setup.shadows;
  const glm::dvec3& eye = job.setup.view.viewpoint.position;
  std::vector<MaterialKey> materials;
  for (const batch::FogPlan::Light& placed : job.plan.lights) {
    const batch::PlacedLight& light = *placed.light;
    const size_t maps = MapsOf(placed, shadows).size();
    materials.push_back(
        {"fog_light",
         (light.directional() ? 0U : kLocal) |
             (light.type == assets::Light::Type::kSpot ? kCone : 0U) | (maps > 0 ? kShadowed : 0U) |
             (maps > 1 ? kManyMaps : 0U) | (maps > 0 && shadows.faded ? kFaded : 0U) |
             (light.texture != nullptr && !light.has_profile ? kProjects : 0U) |
             (light.has_profile ? kProfiled : 0U) | (light.rectangle() ? kRectangle : 0U)});
  }
  return DrawSlices(
      job, job.plan.grid.slices, materials, [&](size_t i, MaterialParameters& parameters) {
        const batch::FogPlan::Light& placed = job.plan.lights[i];
        const batch::PlacedLight& light = *placed.light;
        parameters.Set("rectangles", placed.rectangles);
        parameters.Set("place", glm::vec4(light.position - eye, scene::ReachOf(light)));
        parameters.Set("axis",
                       glm::vec4(light.axis(), std::max(std::cos(light.outer_cone), 0.01F)));
        parameters.Set("cone", ConeOf(light));
        parameters.Set("light", glm::vec4(light.color * (light.intensity * light.fog_intensity *
                                                         job.plan.fog.scattering),
                                          job.plan.fog.anisotropy));
        const uint32_t layer = placed.own ? job.setup.texture_layers[*placed.own] : 0;
        parameters.Set("shape", ShapeOf(light, layer));
        parameters.Set("layer", static_cast<float>(layer));
        std::vector<glm::vec4> rows;
        glm::vec4 reaches(HUGE_VALF);
        const std::span maps = MapsOf(placed, shadows);
        for (size_t map = 0; map < maps.size(); ++map) {
          std::ranges::copy(RowsOf(maps[map], eye), std::back_inserter(rows));
          if (light.directional() && map + 1 < maps.size())
            reaches[static_cast<int>(map)] = static_cast<float>(maps[map].reach);
        }
        if (!maps.empty()) {
          parameters.Set("maps", rows);
          parameters.Set("reaches", reaches);
          parameters.Set("shadow",
                         glm::vec2(light.shadow->darkness, std::min(light.shadow->distance, 1e30)));
        }
        const Texture* white = scene_pass_.textures().white();
        parameters.Set("shadows", maps.empty() ? white : job.resident.shadows().texture());
        parameters.Set("atlas", light.texture != nullptr ? job.resident.atlas().texture() : white,
                       kMipmapped);
      });
}

TargetRef FogPass::DrawVolumes(const Job& job) {
  std::vector<MaterialKey> materials;
  for (const batch::FogPlan::Volume& placed : job.plan.volumes)
    materials.push_back({"fog_volume", (placed.volume->sphere ? kSphere : 0U) |
                                           (placed.volume->noise ? kNoise : 0U)});
  const double seconds = scene::SecondsBetween(0, job.resident.replica().position().tick);
  return DrawSlices(
      job, job.plan.grid.slices, materials, [&](size_t i, MaterialParameters& parameters) {
        const batch::FogPlan::Volume& placed = job.plan.volumes[i];
        const glm::vec3 own_color = job.plan.fog.color / job.gain;
        parameters.Set("rectangles", placed.rectangles);
        parameters.Set("shapeFromEye", glm::inverse(placed.eye_from_shape));
        parameters.Set("medium",
                       glm::vec4(placed.density > 0 ? placed.color.value_or(own_color) - own_color
                                                    : glm::vec3(0),
                                 placed.density));
        parameters.Set("blend", placed.volume->blend);
        const std::optional<scene::FogVolume::Noise>& noise = placed.volume->noise;
        if (!noise) return;
        const glm::dmat4& shape = placed.eye_from_shape;
        const glm::dvec3 half_size(glm::length(shape[0]), glm::length(shape[1]),
                                   glm::length(shape[2]));
        // Whole cells wrap around as integers do, so the wisps drift as smoothly after years.
        const glm::dvec3 drift = -noise->velocity * seconds / noise->size;
        parameters.Set("noiseScale", glm::vec4(half_size / noise->size, noise->amount));
        parameters.Set("noiseCell", glm::uvec3(glm::mod(glm::floor(drift), 0x1p32)));
        parameters.Set("noiseRest", glm::vec3(glm::fract(drift)));
      });
}

TargetRef FogPass::AddUp(const Job& job, const TargetRef& froxels) {
  const auto add = [&](uint32_t stage, uint32_t slices, const TargetRef& source,
                       const TargetRef& earlier) {
    const MaterialKey material{"fog_sum", stage};
    return DrawSlices(job, slices, {&material, 1}, [&](size_t, MaterialParameters& parameters) {
      parameters.Set("source", TextureOf(source));
      parameters.Set("earlier", TextureOf(earlier));
    });
  };
  const uint32_t slices = job.plan.grid.slices;
  const TargetRef groups = add(kEachGroup, slices / kSlicesInAGroup, froxels, froxels);
  const TargetRef up_to_groups = add(kUpToEachGroup, slices / kSlicesInAGroup, groups, groups);
  return add(kUpToEachSlice, slices, froxels, up_to_groups);
}

}  // namespace scenecast::render
