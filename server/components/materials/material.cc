#include "server/components/materials/material.h"

#include "scenecast/v1/material.pb.h"
#include "server/components/materials/material_graph.h"
#include "server/components/materials/shader_use.h"
#include "server/model/values.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

void ApplyTransparency(const v1::Material& material, assets::Surface& surface) {
  v1::AlphaMode mode = material.alpha_mode();
  if (mode == v1::ALPHA_MODE_UNSPECIFIED && material.has_alpha_cutoff()) mode = v1::ALPHA_MODE_MASK;
  if (mode != v1::ALPHA_MODE_UNSPECIFIED) {
    surface.alpha =
        mode == v1::ALPHA_MODE_BLEND ? assets::Alpha::kBlended : assets::Alpha::kIgnored;
    surface.alpha_cutoff = mode == v1::ALPHA_MODE_MASK ? 0.5 : 0;
  } else if (material.base_color().has_a() && material.base_color().a() < 1) {
    surface.alpha = assets::Alpha::kAutomatic;
  }
  if (mode != v1::ALPHA_MODE_OPAQUE && material.has_alpha_cutoff())
    surface.alpha_cutoff = material.alpha_cutoff();
  if (material.has_blend_mode()) surface.blend_mode = assets::BlendMode::kNormal;
  if (material.blend_mode() == v1::BLEND_MODE_ADDITIVE)
    surface.blend_mode = assets::BlendMode::kAdditive;
  if (material.blend_mode() == v1::BLEND_MODE_MULTIPLY)
    surface.blend_mode = assets::BlendMode::kMultiply;
  if (material.has_depth_test()) surface.depth_test = material.depth_test();
}

void ApplyCoats(const v1::Material& material, assets::SurfaceExtensions& more) {
  more.clearcoat = FIELD_OR(material, clearcoat, more.clearcoat);
  more.clearcoat_roughness = FIELD_OR(material, clearcoat_roughness, more.clearcoat_roughness);
  more.sheen_roughness = FIELD_OR(material, sheen_roughness, more.sheen_roughness);
  more.transmission = FIELD_OR(material, transmission, more.transmission);
  more.ior = FIELD_OR(material, ior, more.ior);
  more.specular = FIELD_OR(material, specular, more.specular);
  more.iridescence = FIELD_OR(material, iridescence, more.iridescence);
  more.thickness = FIELD_OR(material, thickness, more.thickness);
  more.dispersion = FIELD_OR(material, dispersion, more.dispersion);
  more.anisotropy = FIELD_OR(material, anisotropy, more.anisotropy);
  more.diffuse_transmission = FIELD_OR(material, diffuse_transmission, more.diffuse_transmission);
  more.film_thickness.y = FIELD_OR(material, iridescence_thickness, more.film_thickness.y);
  if (material.has_sheen_color()) more.sheen_color = ToLinear(material.sheen_color());
  if (material.has_specular_color()) more.specular_color = ToLinear(material.specular_color());
  if (material.has_diffuse_transmission_color())
    more.diffuse_transmission_color = ToLinear(material.diffuse_transmission_color());
  // Without a colour, the distance is that at which light has the colour that it had after a metre.
  const float distance = FIELD_OR(material, attenuation_distance, 1);
  more.absorption = material.has_attenuation_color()
                        ? assets::AbsorptionOf(ToLinear(material.attenuation_color()), distance)
                        : glm::min(more.absorption / std::max(distance, 1e-20F), 1e20F);
  if (material.has_anisotropy_rotation_degrees())
    more.anisotropy_radians = glm::radians(material.anisotropy_rotation_degrees());
}

assets::Wrap WrapOf(v1::TextureWrap wrap) {
  if (wrap == v1::TEXTURE_WRAP_CLAMP) return assets::Wrap::kClamp;
  return wrap == v1::TEXTURE_WRAP_MIRROR ? assets::Wrap::kMirror : assets::Wrap::kRepeat;
}

absl::StatusOr<assets::ImageRef> ImageOf(const v1::Texture& texture, assets::AssetCache& cache) {
  if (!texture.has_camera()) {
    if (!texture.has_asset()) return Required("asset");
    ASSIGN_OR_RETURN(const assets::LoadedAsset loaded, cache.LoadImage(texture.asset()));
    return loaded.image;
  }
  if (texture.has_asset())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "camera", "is set with asset; give only one");
  const v1::CameraTexture& camera = texture.camera();
  if (camera.node().empty()) return Required("camera.node");
  return cache.FindOrMake<assets::Image>("feed " + camera.SerializeAsString(), [&] {
    return std::make_shared<const assets::Image>(assets::Image{
        .bitmap = {{1, 1}, {0, 0, 0, 255}},
        .feed = {{camera.node(), {FIELD_OR(camera, width, 256), FIELD_OR(camera, height, 256)}}}});
  });
}

absl::Status CompileShading(const v1::Material& material, assets::AssetCache& cache,
                            assets::Surface& surface) {
  std::vector<const char*> given;
  if (material.has_graph()) given.push_back("graph");
  if (material.has_water()) given.push_back("water");
  if (material.has_shader()) given.push_back("shader");
  if (given.empty()) return absl::OkStatus();
  const char* field = given[0];
  if (surface.coated() || given.size() > 1) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, field,
                            surface.coated()
                                ? "is set with a field of glTF's extensions; it takes none"
                                : fmt::format("is set with {}; give only one", given[1]));
  }
  if (material.has_graph()) return wire::InField(field, ApplyGraph(material, cache, surface));
  if (material.has_water()) {
    surface.shader = CompileWater(material.water());
    surface.water = true;
    if (!material.has_roughness()) surface.roughness = 0.08F;
    if (!material.has_alpha_mode()) surface.alpha = assets::Alpha::kBlended;
    return absl::OkStatus();
  }
  auto use = CompileShaderUse(material.shader(), assets::ShaderCode::Kind::kSurface, cache);
  if (use.ok()) surface.shader = *use;
  return wire::InField(field, use.status());
}

}  // namespace

Footprint Material::footprint() const {
  return {.textures = static_cast<uint64_t>(surface->map_count()),
          .shaders = {&surface->shader.code, surface->shader.code != nullptr ? 1U : 0U}};
}

void Material::AddAmounts(const Record& /*record*/, Amounts& amounts) const {
  for (const assets::TextureMap& map : surface->maps)
    amounts.Add(kCameraTextures, map.image != nullptr && map.image->feed ? 1 : 0);
}

absl::StatusOr<assets::TextureMap> CompileTexture(const v1::Texture& texture,
                                                  assets::AssetCache& cache) {
  ASSIGN_OR_RETURN(const assets::ImageRef image, ImageOf(texture, cache));
  const bool smooth = texture.filter() != v1::TEXTURE_FILTER_NEAREST;
  const bool mipmaps = texture.has_mipmaps() ? texture.mipmaps() : smooth;
  assets::TextureMap map{.image = image,
                         .wrap_u = WrapOf(texture.wrap()),
                         .wrap_v = WrapOf(texture.has_wrap_v() ? texture.wrap_v() : texture.wrap()),
                         .smooth = smooth,
                         .smooth_shrunk = smooth,
                         .mipmaps = mipmaps ? assets::Mipmaps::kLinear : assets::Mipmaps::kNone,
                         .anisotropy = std::max(1U, texture.anisotropy()),
                         .layers = std::max(1U, texture.layers())};
  if (texture.color_space() != v1::COLOR_SPACE_UNSPECIFIED)
    map.srgb = texture.color_space() == v1::COLOR_SPACE_SRGB;
  if (const uint32_t height = map.image->bitmap.size.height; height % map.layers != 0) {
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, "layers",
        fmt::format("is {}; it must divide the image's height, {}", map.layers, height));
  }
  return map;
}

assets::UvMapping MappingOf(const v1::Texture& texture) {
  return assets::UvMapping::Of(ToGlm(texture.offset()), glm::radians(texture.rotation_degrees()),
                               texture.has_scale() ? ToGlm(texture.scale()) : glm::dvec2(1),
                               texture.uv_set() == 1);
}

absl::StatusOr<assets::Surface> Patched(assets::Surface surface, const v1::Material& material,
                                        assets::AssetCache& cache) {
  // A specular-glossiness material has no metal, and its map means something else.
  if (surface.more.gloss_color &&
      (material.has_metallic() || material.has_metallic_roughness_texture())) {
    surface.more.gloss_color.reset();
    surface.maps[assets::kMetallicRoughnessMap] = {};
  }
  if (!surface.more.stack.empty() && material.has_occlusion_texture())
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, "occlusion_texture",
        "is set, but the model's material has the textures of glTF's extensions");
  surface.metallic = FIELD_OR(material, metallic, surface.metallic);
  surface.roughness = FIELD_OR(material, roughness, surface.roughness);
  surface.unlit = FIELD_OR(material, unlit, surface.unlit);
  surface.double_sided = FIELD_OR(material, double_sided, surface.double_sided);
  if (material.has_base_color()) surface.base_color = ToLinear(material.base_color());
  if (material.has_emissive_texture()) surface.emissive = glm::vec3(1);
  if (material.has_emissive()) surface.emissive = ToLinear(material.emissive());
  if (material.has_emissive_intensity()) surface.emissive *= material.emissive_intensity();
  ApplyTransparency(material, surface);
  ApplyCoats(material, surface.more);
  if (material.has_specular() || material.has_specular_color()) surface.matte_when_rough = false;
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
    const auto& texture = static_cast<const v1::Texture&>(reflection.GetMessage(material, field));
    auto map = CompileTexture(texture, cache);
    if (!map.ok()) return wire::InField(field->name(), map.status());
    surface.maps[slot] = *std::move(map);
    surface.more.mappings[slot] = MappingOf(texture);
  }
  RETURN_IF_ERROR(CompileShading(material, cache, surface));
  return surface;
}

absl::StatusOr<Material> CompileMaterial(const v1::Material& material, assets::AssetCache& cache) {
  ASSIGN_OR_RETURN(assets::Surface surface, Patched({}, material, cache));
  Material compiled;
  compiled.cutoff_unused =
      material.has_alpha_cutoff() && material.alpha_mode() == v1::ALPHA_MODE_OPAQUE;
  compiled.surface = std::make_shared<const assets::Surface>(std::move(surface));
  return compiled;
}

}  // namespace scenecast::scene
