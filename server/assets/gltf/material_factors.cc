#include "server/assets/gltf/material_factors.h"

#include <algorithm>

#include <fmt/format.h>

namespace scenecast::assets::gltf {
namespace {

constexpr char kClearcoat[] = "KHR_materials_clearcoat";
constexpr char kSheen[] = "KHR_materials_sheen";
constexpr char kSpecular[] = "KHR_materials_specular";
constexpr char kTransmission[] = "KHR_materials_transmission";
constexpr char kIridescence[] = "KHR_materials_iridescence";
constexpr char kVolume[] = "KHR_materials_volume";
constexpr char kAnisotropy[] = "KHR_materials_anisotropy";
constexpr char kDiffuseTransmission[] = "KHR_materials_diffuse_transmission";

template <typename Vector>
Vector ColorOr(const Item& item, const Vector& fallback) {
  return glm::clamp(item.VectorOr(fallback), 0.0F, 1.0F);
}

// Absent unless it takes the place of the metallic-roughness model.
Item GlossOf(const Item& material) {
  return material.Extension("KHR_materials_unlit")
             ? Item(nullptr, "")
             : material.Extension("KHR_materials_pbrSpecularGlossiness");
}

UvMapping MappingOf(const Item& info) {
  const Item transform = info.Extension("KHR_texture_transform");
  const auto bounded = [](const glm::vec2& vector) { return glm::clamp(vector, -1e9F, 1e9F); };
  return UvMapping::Of(bounded(transform["offset"].VectorOr(glm::vec2(0))),
                       transform["rotation"].Clamped(0, -1e6, 1e6),
                       bounded(transform["scale"].VectorOr(glm::vec2(1))),
                       UvSetOf(info) < kUvSets ? UvSetOf(info) : 0);
}

SurfaceExtensions ExtensionFactorsOf(const Item& material) {
  const Item clearcoat = material.Extension(kClearcoat);
  const Item sheen = material.Extension(kSheen);
  const Item film = material.Extension(kIridescence);
  SurfaceExtensions more;
  more.clearcoat = clearcoat["clearcoatFactor"].Clamped(0);
  more.clearcoat_roughness = clearcoat["clearcoatRoughnessFactor"].Clamped(0);
  more.clearcoat_normal_scale = clearcoat["clearcoatNormalTexture"]["scale"].Clamped(1, -1e6, 1e6);
  more.sheen_color = ColorOr(sheen["sheenColorFactor"], more.sheen_color);
  more.sheen_roughness = sheen["sheenRoughnessFactor"].Clamped(0);
  more.transmission = material.Extension(kTransmission)["transmissionFactor"].Clamped(0);
  more.ior = material.Extension("KHR_materials_ior")["ior"].Clamped(more.ior, 0, 100);
  more.iridescence = film["iridescenceFactor"].Clamped(0);
  more.film_ior = film["iridescenceIor"].Clamped(more.film_ior, 1, 100);
  more.film_thickness = {
      film["iridescenceThicknessMinimum"].Clamped(more.film_thickness.x, 0, 1e4),
      film["iridescenceThicknessMaximum"].Clamped(more.film_thickness.y, 0, 1e4)};
  const Item volume = material.Extension(kVolume);
  more.thickness = volume["thicknessFactor"].Clamped(0, 0, 1e9);
  if (const float distance = volume["attenuationDistance"].Clamped(0, 0, 1e30); distance > 0)
    more.absorption = AbsorptionOf(ColorOr(volume["attenuationColor"], glm::vec3(1)), distance);
  more.dispersion = material.Extension("KHR_materials_dispersion")["dispersion"].Clamped(0, 0, 100);
  more.anisotropy = material.Extension(kAnisotropy)["anisotropyStrength"].Clamped(0);
  more.anisotropy_radians =
      material.Extension(kAnisotropy)["anisotropyRotation"].Clamped(0, -1e6, 1e6);
  const Item scattering = material.Extension(kDiffuseTransmission);
  more.diffuse_transmission = scattering["diffuseTransmissionFactor"].Clamped(0);
  more.diffuse_transmission_color =
      ColorOr(scattering["diffuseTransmissionColorFactor"], glm::vec3(1));
  return more;
}

// It comes after the other factors.
void ReadSpecular(const Item& extension, Surface& surface) {
  const float specular = extension["specularFactor"].Clamped(1);
  // Such a surface is the same as a matte one of ours, which has the cheapest shader.
  surface.matte_when_rough = specular == 0 && surface.roughness == 1 &&
                             surface.maps[kMetallicRoughnessMap].image == nullptr;
  if (surface.matte_when_rough) return;
  surface.more.specular = specular;
  surface.more.specular_color =
      glm::clamp(extension["specularColorFactor"].VectorOr(glm::vec3(1)), 0.0F, 1e6F);
}

}  // namespace

std::array<Item, kMaps> TextureInfosOf(const Item& material) {
  const Item gloss = GlossOf(material);
  const Item pbr = material["pbrMetallicRoughness"];
  return {gloss ? gloss["diffuseTexture"] : pbr["baseColorTexture"],
          gloss ? gloss["specularGlossinessTexture"] : pbr["metallicRoughnessTexture"],
          material["normalTexture"], material["occlusionTexture"], material["emissiveTexture"]};
}

std::array<Item, StackedMap::kUses> StackedInfosOf(const Item& material) {
  return {material["occlusionTexture"],
          material.Extension(kClearcoat)["clearcoatTexture"],
          material.Extension(kClearcoat)["clearcoatRoughnessTexture"],
          material.Extension(kClearcoat)["clearcoatNormalTexture"],
          material.Extension(kSheen)["sheenColorTexture"],
          material.Extension(kSheen)["sheenRoughnessTexture"],
          material.Extension(kTransmission)["transmissionTexture"],
          material.Extension(kIridescence)["iridescenceTexture"],
          material.Extension(kIridescence)["iridescenceThicknessTexture"],
          material.Extension(kSpecular)["specularTexture"],
          material.Extension(kSpecular)["specularColorTexture"],
          material.Extension(kVolume)["thicknessTexture"],
          material.Extension(kAnisotropy)["anisotropyTexture"],
          material.Extension(kDiffuseTransmission)["diffuseTransmissionTexture"],
          material.Extension(kDiffuseTransmission)["diffuseTransmissionColorTexture"]};
}

uint64_t UvSetOf(const Item& info) {
  return info.Extension("KHR_texture_transform")["texCoord"].Count(info["texCoord"].Count(0));
}

void ReadFactors(const Item& material, Surface& surface) {
  surface.name = material["name"].Name();
  if (const size_t open = material.path().find('[');
      surface.name.empty() && open != std::string::npos)
    surface.name =
        fmt::format("#{}", material.path().substr(open + 1, material.path().find(']') - open - 1));
  surface.unlit = static_cast<bool>(material.Extension("KHR_materials_unlit"));
  surface.double_sided = material["doubleSided"].Flag();
  surface.alpha = material["alphaMode"].Text() == "BLEND" ? Alpha::kBlended : Alpha::kIgnored;
  surface.normal_scale = material["normalTexture"]["scale"].Clamped(1, -1e6, 1e6);
  surface.occlusion_strength = material["occlusionTexture"]["strength"].Clamped(1);
  surface.emissive =
      ColorOr(material["emissiveFactor"], glm::vec3(0)) *
      material.Extension("KHR_materials_emissive_strength")["emissiveStrength"].Clamped(1, 0, 1e6);
  // A map that is left out was mostly black, so the factor alone would flood the surface.
  if (material["emissiveTexture"] && surface.maps[kEmissiveMap].image == nullptr)
    surface.emissive = glm::vec3(0);
  SurfaceExtensions more = ExtensionFactorsOf(material);
  if (const Item gloss = GlossOf(material)) {
    surface.base_color = ColorOr(gloss["diffuseFactor"], glm::vec4(1));
    more.gloss_color = ColorOr(gloss["specularFactor"], glm::vec3(1));
    surface.roughness = 1 - gloss["glossinessFactor"].Clamped(1);
    surface.maps[kMetallicRoughnessMap].srgb = true;
  } else {
    const Item pbr = material["pbrMetallicRoughness"];
    surface.base_color = ColorOr(pbr["baseColorFactor"], glm::vec4(1));
    surface.metallic = pbr["metallicFactor"].Clamped(1);
    surface.roughness = pbr["roughnessFactor"].Clamped(1);
  }
  if (material["alphaMode"].Text() == "MASK") {
    surface.alpha_cutoff = material["alphaCutoff"].Clamped(0.5);
    // No alpha reaches a cutoff above 1.
    if (material["alphaCutoff"].Number(0) > 1) surface.base_color.a = 0;
  }
  std::ranges::transform(TextureInfosOf(material), more.mappings.begin(), MappingOf);
  more.stack = std::move(surface.more.stack);
  for (StackedMap& map : more.stack) map.mapping = MappingOf(StackedInfosOf(material).at(map.use));
  surface.more = std::move(more);
  ReadSpecular(material.Extension(kSpecular), surface);
}

}  // namespace scenecast::assets::gltf
