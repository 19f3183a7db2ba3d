#include "server/scene/look.h"

#include "scenecast/v1/material.pb.h"
#include "server/scene/values.h"
#include "wire/errors.h"

namespace scenecast::scene {
namespace {

void CompileTransparency(const v1::Material& material, assets::Surface& surface) {
  v1::AlphaMode mode = material.alpha_mode();
  if (mode == v1::ALPHA_MODE_UNSPECIFIED && material.has_alpha_cutoff()) mode = v1::ALPHA_MODE_MASK;
  if (mode != v1::ALPHA_MODE_UNSPECIFIED) {
    surface.alpha =
        mode == v1::ALPHA_MODE_BLEND ? assets::Alpha::kBlended : assets::Alpha::kIgnored;
  }
  if (mode == v1::ALPHA_MODE_MASK) surface.alpha_cutoff = 0.5;
  if (mode != v1::ALPHA_MODE_OPAQUE && material.has_alpha_cutoff())
    surface.alpha_cutoff = material.alpha_cutoff();
  if (material.blend_mode() == v1::BLEND_MODE_ADDITIVE)
    surface.blend_mode = assets::BlendMode::kAdditive;
  if (material.blend_mode() == v1::BLEND_MODE_MULTIPLY)
    surface.blend_mode = assets::BlendMode::kMultiply;
  if (material.has_depth_test()) surface.depth_test = material.depth_test();
}

}  // namespace

absl::StatusOr<assets::TextureMap> CompileTexture(const v1::Texture& texture,
                                                  assets::AssetCache& cache) {
  if (!texture.has_asset()) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "asset", "is missing; it is required");
  }
  ASSIGN_OR_RETURN(const assets::LoadedAsset loaded, cache.LoadImage(texture.asset()));
  assets::Wrap wrap = assets::Wrap::kRepeat;
  if (texture.wrap() == v1::TEXTURE_WRAP_CLAMP) wrap = assets::Wrap::kClamp;
  if (texture.wrap() == v1::TEXTURE_WRAP_MIRROR) wrap = assets::Wrap::kMirror;
  return assets::TextureMap{loaded.image, wrap, wrap,
                            texture.filter() != v1::TEXTURE_FILTER_NEAREST};
}

absl::StatusOr<Look> CompileLook(const v1::Material& material, assets::AssetCache& cache) {
  assets::Surface surface{.metallic = material.metallic(),
                          .unlit = material.unlit(),
                          .double_sided = material.double_sided()};
  if (material.has_base_color()) surface.base_color = ToLinear(material.base_color());
  if (material.has_roughness()) surface.roughness = material.roughness();
  if (material.has_emissive_texture()) surface.emissive = glm::vec3(1);
  if (material.has_emissive()) surface.emissive = ToLinear(material.emissive());
  if (material.has_emissive_intensity()) surface.emissive *= material.emissive_intensity();
  CompileTransparency(material, surface);
  if (material.has_texture_scale()) surface.texture_scale = ToGlm(material.texture_scale());

  // In the order of MapSlot.
  constexpr std::array<int, assets::kMaps> kTextureFields = {
      v1::Material::kBaseColorTextureFieldNumber,
      v1::Material::kMetallicRoughnessTextureFieldNumber, v1::Material::kNormalTextureFieldNumber,
      v1::Material::kOcclusionTextureFieldNumber, v1::Material::kEmissiveTextureFieldNumber};
  const auto& reflection = *v1::Material::GetReflection();
  for (size_t slot = 0; slot < assets::kMaps; ++slot) {
    const auto* field = v1::Material::descriptor()->FindFieldByNumber(kTextureFields[slot]);
    if (!reflection.HasField(material, field)) continue;
    auto map = CompileTexture(
        static_cast<const v1::Texture&>(reflection.GetMessage(material, field)), cache);
    if (!map.ok()) return wire::InField(field->name(), map.status());
    surface.maps[slot] = *std::move(map);
  }
  Look look;
  look.cutoff_unused =
      material.has_alpha_cutoff() && material.alpha_mode() == v1::ALPHA_MODE_OPAQUE;
  look.surface = std::make_shared<const assets::Surface>(std::move(surface));
  return look;
}

}  // namespace scenecast::scene
