#include "server/render/gpu_surface.h"

#include <bit>

#include <filament/Material.h>
#include <filament/TextureSampler.h>
#include <fmt/core.h>

#include "server/render/gpu_assets.h"

namespace scenecast::render {
namespace {

using filament::MaterialInstance;
using filament::Texture;
using filament::TextureSampler;
namespace math = filament::math;

// In the order of MapSlot.
constexpr std::array<const char*, assets::kMaps> kMapNames = {
    "baseColorMap", "metallicRoughnessMap", "normalMap", "occlusionMap", "emissiveMap"};

TextureSampler::WrapMode WrapModeOf(assets::Wrap wrap) {
  if (wrap == assets::Wrap::kClamp) return TextureSampler::WrapMode::CLAMP_TO_EDGE;
  return wrap == assets::Wrap::kMirror ? TextureSampler::WrapMode::MIRRORED_REPEAT
                                       : TextureSampler::WrapMode::REPEAT;
}

TextureSampler SamplerOf(const assets::TextureMap& map) {
  const bool smooth = map.smooth && map.image != nullptr;
  return {
      smooth ? TextureSampler::MinFilter::LINEAR_MIPMAP_LINEAR : TextureSampler::MinFilter::NEAREST,
      smooth ? TextureSampler::MagFilter::LINEAR : TextureSampler::MagFilter::NEAREST,
      WrapModeOf(map.wrap_u), WrapModeOf(map.wrap_v), TextureSampler::WrapMode::REPEAT};
}

std::string MaterialName(const assets::Surface& surface) {
  constexpr std::array<const char*, 3> kBlendings = {"opaque", "masked", "fade"};
  return fmt::format("{}_{}_{:d}", surface.unlit ? "unlit" : "lit",
                     kBlendings.at(static_cast<size_t>(surface.blending)), surface.map_count() > 0);
}

// Below this alpha, a pixel is not the surface's in the depth and ID images.
float IdentityCutoff(const assets::Surface& surface) {
  if (surface.blending == assets::Blending::kMask) return surface.alpha_cutoff;
  return surface.blending == assets::Blending::kBlend ? 0.5F / 255 : -1;
}

}  // namespace

GpuTexture::GpuTexture(Engine& engine, const std::shared_ptr<const assets::Image>& image, bool srgb)
    : reservation(engine.Reserve(assets::kTextureObjects)) {
  const image::Size size = image->bitmap.size;
  const auto levels = static_cast<uint8_t>(std::bit_width(std::max(size.width, size.height)));
  texture = engine.Own(
      Texture::Builder()
          .width(size.width)
          .height(size.height)
          .levels(levels)
          .format(srgb ? Texture::InternalFormat::SRGB8_A8 : Texture::InternalFormat::RGBA8)
          .build(*engine));
  texture->setImage(*engine, 0,
                    Lend<Texture::PixelBufferDescriptor>(
                        image->bitmap.rgba, image, Texture::Format::RGBA, Texture::Type::UBYTE));
  if (levels > 1) texture->generateMipmaps(*engine);
}

GpuSurface::GpuSurface(Engine& engine, GpuAssets& gpu_assets, const assets::Surface& surface)
    : reservation(engine.Reserve(assets::kSurfaceObjects)),
      color(engine.Own(gpu_assets.Material(MaterialName(surface)).createInstance())),
      identity(engine.Own(gpu_assets.Material("identity").createInstance())) {
  for (size_t slot = 0; slot < assets::kMaps; ++slot) {
    const assets::TextureMap& map = surface.maps[slot];
    textures[slot] = gpu_assets.Texture(
        map.image, slot == assets::kBaseColorMap || slot == assets::kEmissiveMap);
    color->setParameter(kMapNames[slot], textures[slot]->texture.get(), SamplerOf(map));
  }
  const glm::vec4& base = surface.base_color;
  color->setParameter("baseColor", math::float4(base.r, base.g, base.b, base.a));
  color->setParameter("emissive", ToFilament(surface.emissive));
  color->setParameter("metallic", surface.metallic);
  color->setParameter("roughness", surface.roughness);
  color->setParameter("normalScale", surface.maps[assets::kNormalMap].image != nullptr
                                         ? surface.normal_scale
                                         : 0.0F);
  color->setParameter("occlusionStrength", surface.occlusion_strength);
  color->setDoubleSided(surface.double_sided);
  if (surface.blending == assets::Blending::kMask) color->setMaskThreshold(surface.alpha_cutoff);

  identity->setParameter("alpha", base.a);
  identity->setParameter("cutoff", IdentityCutoff(surface));
  identity->setParameter("baseColorMap", textures[assets::kBaseColorMap]->texture.get(),
                         SamplerOf(surface.maps[assets::kBaseColorMap]));

  for (MaterialInstance* instance : {color.get(), identity.get()}) {
    instance->setParameter("textureScale",
                           math::float2(surface.texture_scale.x, surface.texture_scale.y));
    instance->setCullingMode(surface.double_sided ? MaterialInstance::CullingMode::NONE
                                                  : MaterialInstance::CullingMode::BACK);
  }
}

}  // namespace scenecast::render
