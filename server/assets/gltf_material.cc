#include "server/assets/gltf_material.h"

#include "server/assets/gltf_accessor.h"

namespace scenecast::assets {
namespace {

float Unit(double value) { return static_cast<float>(std::clamp(value, 0.0, 1.0)); }
float Bounded(double value) { return static_cast<float>(std::clamp(value, -1e6, 1e6)); }

template <typename Vector>
void CopyFactor(const std::vector<double>& factor, Vector& color) {
  if (std::ssize(factor) != Vector::length()) return;
  for (int i = 0; i < Vector::length(); ++i) color[i] = Unit(factor[i]);
}

Wrap WrapOf(int mode) {
  if (mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE) return Wrap::kClamp;
  return mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? Wrap::kMirror : Wrap::kRepeat;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Surface>> GltfMaterials::Get(int index) {
  std::shared_ptr<const Surface>& shared = surfaces_[index];
  if (shared != nullptr) return shared;
  if (index == -1)
    return shared =
               std::make_shared<const Surface>(Surface{.metallic = 1, .alpha = Alpha::kIgnored});
  ASSIGN_OR_RETURN(const auto* material, ItemAt(document_.gltf.materials, index, "materials"));
  absl::StatusOr<Surface> surface = Convert(*material);
  if (!surface.ok()) return wire::InContext(fmt::format("materials[{}]", index), surface.status());
  return shared = std::make_shared<const Surface>(*std::move(surface));
}

absl::StatusOr<Surface> GltfMaterials::Convert(const tinygltf::Material& material) {
  const tinygltf::PbrMetallicRoughness& pbr = material.pbrMetallicRoughness;
  Surface surface{.metallic = Unit(pbr.metallicFactor),
                  .roughness = Unit(pbr.roughnessFactor),
                  .unlit = material.extensions.contains("KHR_materials_unlit"),
                  .double_sided = material.doubleSided,
                  .alpha = Alpha::kIgnored,
                  .normal_scale = Bounded(material.normalTexture.scale),
                  .occlusion_strength = Unit(material.occlusionTexture.strength)};
  CopyFactor(pbr.baseColorFactor, surface.base_color);
  CopyFactor(material.emissiveFactor, surface.emissive);
  const tinygltf::Value& strength =
      ExtensionMember(material.extensions, "KHR_materials_emissive_strength", "emissiveStrength");
  if (strength.IsNumber())
    surface.emissive *= std::max(0.0F, Bounded(strength.GetNumberAsDouble()));
  if (material.alphaMode == "MASK") surface.alpha_cutoff = Unit(material.alphaCutoff);
  if (material.alphaMode == "BLEND") surface.alpha = Alpha::kBlended;

  const auto convert = [&](MapSlot slot, const auto& info) -> absl::Status {
    ASSIGN_OR_RETURN(surface.maps[slot], ConvertTexture(info.index, info.texCoord));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(convert(kBaseColorMap, pbr.baseColorTexture));
  RETURN_IF_ERROR(convert(kMetallicRoughnessMap, pbr.metallicRoughnessTexture));
  RETURN_IF_ERROR(convert(kNormalMap, material.normalTexture));
  RETURN_IF_ERROR(convert(kOcclusionMap, material.occlusionTexture));
  RETURN_IF_ERROR(convert(kEmissiveMap, material.emissiveTexture));
  return surface;
}

absl::StatusOr<TextureMap> GltfMaterials::ConvertTexture(int index, int uv_set) {
  TextureMap map;
  if (index == -1) return map;
  ASSIGN_OR_RETURN(const auto* texture, ItemAt(document_.gltf.textures, index, "textures"));
  if (uv_set != 0 || texture->source == -1) {
    document_.warnings.insert(uv_set != 0 ? "textures on a second UV set are left out"
                                          : "textures with no PNG or JPEG image are left out");
    return map;
  }
  ASSIGN_OR_RETURN(map.image, GetImage(texture->source));
  if (texture->sampler != -1) {
    ASSIGN_OR_RETURN(const auto* sampler,
                     ItemAt(document_.gltf.samplers, texture->sampler, "samplers"));
    map.wrap_u = WrapOf(sampler->wrapS);
    map.wrap_v = WrapOf(sampler->wrapT);
    map.smooth = sampler->magFilter != TINYGLTF_TEXTURE_FILTER_NEAREST;
  }
  return map;
}

absl::StatusOr<std::shared_ptr<const Image>> GltfMaterials::GetImage(int index) {
  std::shared_ptr<const Image>& shared = images_[index];
  if (shared != nullptr) return shared;
  ASSIGN_OR_RETURN(const auto* image, ItemAt(document_.gltf.images, index, "images"));
  std::string_view file;
  if (const auto found = document_.image_files.find(index); found != document_.image_files.end()) {
    file = found->second;
  } else {
    ASSIGN_OR_RETURN(file, BufferViewBytes(document_.gltf, image->bufferView));
  }
  auto decoded = services_.decode_image(file);
  if (!decoded.ok()) return wire::InContext(fmt::format("images[{}]", index), decoded.status());
  return shared = *std::move(decoded);
}

}  // namespace scenecast::assets
