#include "server/convert/assimp/material.h"

#include <fmt/format.h>

#include "wire/files/gltf_container.h"
#include "wire/status/errors.h"

namespace scenecast::convert {

bool AssimpMaterials::IsOwn(unsigned index) const {
  aiString name;
  source_.scene().mMaterials[index]->Get(AI_MATKEY_NAME, name);
  return source_.format() != wire::ModelFormat::kStl &&
         std::string_view(name.C_Str()) != AI_DEFAULT_MATERIAL_NAME;
}

size_t AssimpMaterials::Get(unsigned index) {
  const auto [entry, is_new] = written_.try_emplace(index);
  if (is_new)
    entry->second =
        writer_.AddMaterial(IsOwn(index) ? PaintOf(*source_.scene().mMaterials[index]) : Paint());
  return entry->second;
}

nlohmann::json AssimpMaterials::TextureOf(const aiMaterial& material,
                                          std::initializer_list<aiTextureType> types) {
  for (const aiTextureType type : types) {
    aiString path;
    unsigned set = 0;
    if (material.GetTexture(type, 0, &path, nullptr, &set) != AI_SUCCESS || path.length == 0)
      continue;
    std::optional<size_t> texture;
    // One with a height is raw texels, which none of these formats has.
    if (const aiTexture* embedded = source_.scene().GetEmbeddedTexture(path.C_Str());
        embedded != nullptr && embedded->mHeight == 0) {
      const auto [entry, is_new] = embedded_.try_emplace(embedded);
      if (is_new)
        entry->second = writer_.AddEmbeddedTexture(
            path.C_Str(), {reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth});
      texture = entry->second;
    } else {
      texture = writer_.AddTexture(source_.key(), source_.format() == wire::ModelFormat::kGltf
                                                      ? wire::DecodeUri(path.C_Str())
                                                      : path.C_Str());
    }
    if (!texture) continue;
    nlohmann::json reference = {{"index", *texture}, {"texCoord", set < 4 ? set : 0}};
    if (aiUVTransform t; material.Get(AI_MATKEY_UVTRANSFORM(type, 0), t) == AI_SUCCESS) {
      // Assimp's coordinates run up the image, and glTF's run down it.
      reference["extensions"]["KHR_texture_transform"] = {
          {"scale", {t.mScaling.x, t.mScaling.y}},
          {"offset", {t.mTranslation.x, 1 - t.mScaling.y - t.mTranslation.y}}};
    }
    return reference;
  }
  return nullptr;
}

Paint AssimpMaterials::PaintOf(const aiMaterial& material) {
  const auto value = [&]<typename T>(const char* key, unsigned type, unsigned index, T fallback) {
    material.Get(key, type, index, fallback);
    return fallback;
  };
  Paint paint{value(AI_MATKEY_NAME, aiString()).C_Str()};
  const aiColor3D diffuse = value(AI_MATKEY_COLOR_DIFFUSE, aiColor3D(1));
  paint.color = {diffuse.r, diffuse.g, diffuse.b, value(AI_MATKEY_OPACITY, 1.0F)};
  // Exporters disagree on which end of the range is clear.
  if (paint.color.a <= 0) {
    writer_.Warn(fmt::format("the material {} would be invisible, so it is taken as opaque",
                             wire::Quoted(paint.name)));
    paint.color.a = 1;
  }
  // A Phong exponent's lobe is as wide as this roughness's.
  if (!value(AI_MATKEY_COLOR_SPECULAR, aiColor3D(0)).IsBlack())
    paint.roughness = std::pow(2 / (std::max(value(AI_MATKEY_SHININESS, 0.0F), 0.0F) + 2), 0.25F);
  const bool physical = source_.format() == wire::ModelFormat::kGltf ||
                        material.Get(AI_MATKEY_METALLIC_FACTOR, paint.metallic) == AI_SUCCESS;
  if (physical) paint.roughness = value(AI_MATKEY_ROUGHNESS_FACTOR, paint.roughness);
  paint.metallic = value(AI_MATKEY_METALLIC_FACTOR, 0.0F);

  // A null member is dropped when this is merged.
  nlohmann::json& more = paint.more;
  const nlohmann::json base = more["pbrMetallicRoughness"]["baseColorTexture"] =
      TextureOf(material, {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE});
  // In these two a texture takes the colour's place.
  const bool replaces = source_.format() == wire::ModelFormat::kFbx ||
                        source_.format() == wire::ModelFormat::kCollada;
  if (!base.is_null() && (replaces || diffuse.IsBlack())) paint.color = {1, 1, 1, paint.color.a};
  if (!base.is_null() && material.GetTextureCount(aiTextureType_OPACITY) > 0)
    more["alphaMode"] = "BLEND";
  more["normalTexture"] = TextureOf(material, {aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA});
  more["occlusionTexture"] = TextureOf(material, {aiTextureType_AMBIENT_OCCLUSION});
  more["emissiveTexture"] =
      TextureOf(material, {aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE});
  const aiColor3D glow = replaces && !more["emissiveTexture"].is_null()
                             ? aiColor3D(1)
                             : value(AI_MATKEY_COLOR_EMISSIVE, aiColor3D(0));
  // A missing map was mostly black.
  if (!more["emissiveTexture"].is_null() ||
      material.GetTextureCount(aiTextureType_EMISSIVE) +
              material.GetTextureCount(aiTextureType_EMISSION_COLOR) ==
          0)
    more["emissiveFactor"] = {glow.r, glow.g, glow.b};
  if (source_.format() == wire::ModelFormat::kGltf) {
    more["pbrMetallicRoughness"]["metallicRoughnessTexture"] =
        TextureOf(material, {aiTextureType_UNKNOWN});
    return paint;
  }
  for (const aiTextureType type :
       {aiTextureType_SPECULAR, aiTextureType_HEIGHT, aiTextureType_SHININESS,
        aiTextureType_METALNESS, aiTextureType_DIFFUSE_ROUGHNESS}) {
    if (material.GetTextureCount(type) > 0)
      writer_.Warn(fmt::format(
          "the specular, height, roughness and metalness maps of the material {} are left out",
          wire::Quoted(paint.name)));
  }
  return paint;
}

}  // namespace scenecast::convert
