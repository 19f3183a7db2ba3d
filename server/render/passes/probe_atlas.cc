#include "server/render/passes/probe_atlas.h"

#include <bit>

#include "server/assets/lighting/cube_map.h"

namespace scenecast::render {
namespace {

// lighting.glsl knows it too.
constexpr uint8_t kAtlasLevels = 6;
constexpr uint32_t kSideForImages = 512;

}  // namespace

void ProbeAtlas::Fit(std::span<const PlacedProbe> probes, size_t images) {
  uint32_t side = images > 0 ? kSideForImages : 0;
  for (const PlacedProbe& placed : probes)
    side = std::max({side, 128U, 2 * std::bit_ceil(placed.probe->resolution)});
  if (probes.size() == captured_.size() && images == images_.size() &&
      (side == 0 || side == texture_->getWidth()))
    return;
  captured_.assign(probes.size(), {});
  images_.assign(images, nullptr);
  texture_ = nullptr;
  if (side > 0)
    texture_ =
        NewAttachment(engine_, {side, side}, Format::RGBA16F, Texture::Sampler::SAMPLER_2D_ARRAY,
                      probes.size() + images, kAtlasLevels);
}

bool ProbeAtlas::IsCurrent(const PlacedProbe& probe, uint64_t version, bool still) const {
  const Captured& captured = captured_[probe.layer];
  return captured.record == probe.node->record &&
         captured.world_from_shape == probe.world_from_shape &&
         (captured.version == version || (probe.probe->once && !still));
}

void ProbeAtlas::Fill(uint32_t layer, const char* material, PassExecutor& executor,
                      const std::function<void(MaterialParameters&, uint8_t)>& set_up) {
  for (uint8_t level = 0; level < kAtlasLevels; ++level) {
    const auto target = NewRenderTarget(engine_, texture_.get(), nullptr, layer, level);
    const auto side = static_cast<uint32_t>(texture_->getWidth(level));
    executor.Filter({material}, {target.get(), {side, side}},
                    [&](MaterialParameters& parameters) { set_up(parameters, level); });
  }
}

bool ProbeAtlas::Capture(
    const PlacedProbe& probe, uint64_t version, PassExecutor& executor,
    const std::function<bool(const scene::Viewpoint&, const Viewport&)>& draw) {
  const uint32_t side = probe.probe->resolution;
  const auto cube = NewAttachment(engine_, {side, side}, Format::RGBA16F,
                                  Texture::Sampler::SAMPLER_CUBEMAP, 1, std::bit_width(side));
  const auto depth = NewAttachment(engine_, {side, side}, Format::DEPTH32F);
  scene::Viewpoint viewpoint{.position = probe.world_from_shape[3]};
  const double reach = glm::length(glm::dmat3(probe.world_from_shape) * glm::dvec3(1));
  viewpoint.lens.fov_degrees = 90;
  viewpoint.lens.near = std::min(0.05, reach / 100);
  viewpoint.lens.far = std::max(viewpoint.lens.far, 4 * reach);
  viewpoint.lens.layer_mask = probe.probe->layer_mask;
  for (uint32_t face = 0; face < 6; ++face) {
    // A cube's sides are upside down, which billboards would follow.
    viewpoint.rotation = glm::dquat(0, 0, 0, 1) * assets::RotationOfFace(face);
    if (!draw(viewpoint,
              {NewRenderTarget(engine_, cube.get(), depth.get(), face).get(), {side, side}}))
      return false;
  }
  cube->generateMipmaps(*engine_);
  Fill(probe.layer, "atlas_probe", executor, [&](MaterialParameters& parameters, uint8_t level) {
    parameters.Set("alpha2", std::pow(assets::RoughnessOfLevel(level, kAtlasLevels), 4.0F));
    parameters.Set("samples", level == 0 ? 1 : std::min(4 << level, 96));
    parameters.Set("source", cube.get(), kMipmapped);
  });
  captured_[probe.layer] = {probe.node->record, probe.world_from_shape, version};
  return true;
}

std::vector<uint32_t> ProbeAtlas::PlaceImages(const std::vector<batch::PlacedLight>& lights,
                                              PassExecutor& executor, GpuTextures& textures,
                                              UploadBudget& budget) {
  std::vector<uint32_t> layers;
  for (const batch::PlacedLight& light : lights) {
    uint32_t& layer = layers.emplace_back(0);
    if (light.texture == nullptr) continue;
    auto place = std::ranges::find(images_, light.texture);
    const bool placed = place != images_.end();
    if (!placed) {
      place = std::ranges::find_if(images_, [&](const assets::ImageRef& image) {
        return image == nullptr ||
               std::ranges::count(lights, image, &batch::PlacedLight::texture) == 0;
      });
    }
    layer = captured_.size() + (place - images_.begin());
    const Encoding encoding = light.has_profile
                                  ? Encoding()
                                  : Encoding{.srgb = true, .premultiplied = true, .mipmaps = true};
    const GpuTextures::Ref source = placed ? nullptr : textures.Of(light.texture, encoding, budget);
    if (placed || budget.backlog() > 0) continue;
    Fill(layer, light.has_profile ? "atlas_profile" : "atlas_image", executor,
         [&](MaterialParameters& parameters, uint8_t) {
           parameters.Set("source", source->get(), light.has_profile ? kSmooth : kMipmapped);
         });
    *place = light.texture;
  }
  return layers;
}

}  // namespace scenecast::render
