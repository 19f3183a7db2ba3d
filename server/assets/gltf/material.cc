#include "server/assets/gltf/material.h"

#include "server/assets/image_edits.h"

namespace scenecast::assets::gltf {
namespace {

constexpr char kClearcoat[] = "KHR_materials_clearcoat";
constexpr char kSheen[] = "KHR_materials_sheen";
constexpr char kTransmission[] = "KHR_materials_transmission";
constexpr char kIridescence[] = "KHR_materials_iridescence";

// OpenGL's numbers.
enum Filter {
  kNearest = 9728,
  kLinear,
  kNearestMipmapNearest = 9984,
  kLinearMipmapNearest,
  kNearestMipmapLinear,
  kLinearMipmapLinear
};
enum WrapMode { kRepeat = 10497, kClampToEdge = 33071, kMirroredRepeat = 33648 };

template <typename Vector>
Vector ColorOr(const Item& item, const Vector& fallback) {
  return glm::clamp(item.VectorOr(fallback), 0.0F, 1.0F);
}

Wrap WrapOf(const Item& item) {
  const uint64_t mode = item.Count(kRepeat);
  if (mode == kClampToEdge) return Wrap::kClamp;
  return mode == kMirroredRepeat ? Wrap::kMirror : Wrap::kRepeat;
}

void ReadSampler(const Item& sampler, TextureMap& map) {
  map.wrap_u = WrapOf(sampler["wrapS"]);
  map.wrap_v = WrapOf(sampler["wrapT"]);
  map.smooth = sampler["magFilter"].Count(kLinear) != kNearest;
  const uint64_t shrunk = sampler["minFilter"].Count(kLinearMipmapLinear);
  map.smooth_shrunk =
      shrunk != kNearest && shrunk != kNearestMipmapNearest && shrunk != kNearestMipmapLinear;
  if (shrunk == kNearest || shrunk == kLinear) map.mipmaps = Mipmaps::kNone;
  if (shrunk == kNearestMipmapNearest || shrunk == kLinearMipmapNearest)
    map.mipmaps = Mipmaps::kNearest;
}

SurfaceExtensions FactorsOf(const Item& material) {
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
  return more;
}

}  // namespace

SurfaceRef Materials::Get(const Item& index) {
  SurfaceRef& shared = surfaces_[index.Count(UINT64_MAX)];
  if (shared == nullptr) {
    document_.ChargeModel(index, sizeof(Surface));
    shared = std::make_shared<const Surface>(
        Convert(index ? document_.Find("materials", index) : index));
  }
  return shared;
}

Surface Materials::Convert(const Item& material) {
  Surface surface{
      .unlit = static_cast<bool>(material.Extension("KHR_materials_unlit")),
      .double_sided = material["doubleSided"].Flag(),
      .alpha = material["alphaMode"].Text() == "BLEND" ? Alpha::kBlended : Alpha::kIgnored,
      .normal_scale = material["normalTexture"]["scale"].Clamped(1, -1e6, 1e6),
      .occlusion_strength = material["occlusionTexture"]["strength"].Clamped(1),
      .more = FactorsOf(material),
      .name = material["name"].Name()};
  if (material["alphaMode"].Text() == "MASK")
    surface.alpha_cutoff = material["alphaCutoff"].Clamped(0.5);
  surface.emissive =
      ColorOr(material["emissiveFactor"], surface.emissive) *
      material.Extension("KHR_materials_emissive_strength")["emissiveStrength"].Clamped(1, 0, 1e6);
  if (const Item gloss = material.Extension("KHR_materials_pbrSpecularGlossiness");
      gloss && !surface.unlit) {
    surface.base_color = ColorOr(gloss["diffuseFactor"], surface.base_color);
    surface.more.specular = ColorOr(gloss["specularFactor"], glm::vec3(1));
    surface.roughness = 1 - gloss["glossinessFactor"].Clamped(1);
    ReadMap(gloss["diffuseTexture"], kBaseColorMap, surface);
    ReadMap(gloss["specularGlossinessTexture"], kMetallicRoughnessMap, surface);
    surface.maps[kMetallicRoughnessMap].srgb = true;
  } else {
    const Item pbr = material["pbrMetallicRoughness"];
    surface.base_color = ColorOr(pbr["baseColorFactor"], surface.base_color);
    surface.metallic = pbr["metallicFactor"].Clamped(1);
    surface.roughness = pbr["roughnessFactor"].Clamped(1);
    ReadMap(pbr["baseColorTexture"], kBaseColorMap, surface);
    ReadMap(pbr["metallicRoughnessTexture"], kMetallicRoughnessMap, surface);
  }
  ReadMap(material["normalTexture"], kNormalMap, surface);
  ReadMap(material["occlusionTexture"], kOcclusionMap, surface);
  ReadMap(material["emissiveTexture"], kEmissiveMap, surface);
  StackMaps(material, surface);
  return surface;
}

void Materials::ReadMap(const Item& info, MapSlot slot, Surface& surface) {
  surface.maps.at(slot) = MapOf(info);
  surface.more.mappings.at(slot) = MappingOf(info);
}

// They all take the sampler of the first.
void Materials::StackMaps(const Item& material, Surface& surface) {
  const std::array<Item, StackedMap::kUses> infos = {
      material["occlusionTexture"],
      material.Extension(kClearcoat)["clearcoatTexture"],
      material.Extension(kClearcoat)["clearcoatRoughnessTexture"],
      material.Extension(kClearcoat)["clearcoatNormalTexture"],
      material.Extension(kSheen)["sheenColorTexture"],
      material.Extension(kSheen)["sheenRoughnessTexture"],
      material.Extension(kTransmission)["transmissionTexture"],
      material.Extension(kIridescence)["iridescenceTexture"],
      material.Extension(kIridescence)["iridescenceThicknessTexture"]};
  std::vector<StackedMap> stack;
  std::vector<ImageRef> images;
  TextureMap& stacked = surface.maps[kOcclusionMap];
  for (size_t use = 0; use < infos.size(); ++use) {
    const TextureMap map = MapOf(infos.at(use));
    if (map.image == nullptr) continue;
    if (stack.empty()) stacked = map;
    stack.push_back({static_cast<StackedMap::Use>(use), MappingOf(infos.at(use))});
    images.push_back(map.image);
  }
  if (stack.empty() || stack.back().use == StackedMap::kOcclusion) return;
  ImageRef& image = stacks_[images];
  if (image == nullptr) image = material.Take(Stacked(images, document_.services.memory));
  stacked.image = image;
  stacked.layers = images.size();
  surface.more.stack = std::move(stack);
}

TextureMap Materials::MapOf(const Item& info) {
  TextureMap map;
  if (!info) return map;
  const Item texture = document_.Find("textures", info["index"]);
  if (!texture["source"]) {
    Warn(document_.model, "textures with no PNG or JPEG image are left out");
    return map;
  }
  map.image = ImageOf(texture["source"]);
  if (texture["sampler"]) ReadSampler(document_.Find("samplers", texture["sampler"]), map);
  return map;
}

UvMapping Materials::MappingOf(const Item& info) {
  const Item transform = info.Extension("KHR_texture_transform");
  const uint64_t set = transform["texCoord"].Count(info["texCoord"].Count(0));
  if (set > 1) Warn(document_.model, "textures on a third UV set are shown on the first");
  const auto bounded = [](const glm::vec2& vector) { return glm::clamp(vector, -1e9F, 1e9F); };
  return UvMapping::Of(bounded(transform["offset"].VectorOr(glm::vec2(0))),
                       transform["rotation"].Clamped(0, -1e6, 1e6),
                       bounded(transform["scale"].VectorOr(glm::vec2(1))), set == 1);
}

ImageRef Materials::ImageOf(const Item& index) {
  ImageRef& shared = images_[index.Count()];
  if (shared != nullptr) return shared;
  const Item image = document_.Find("images", index);
  const std::string_view file =
      image["uri"] ? document_.Fetch(image) : document_.ViewBytes(image["bufferView"]);
  ImageRef& decoded = files_[{file.data(), file.size()}];
  if (decoded != nullptr) return shared = decoded;
  // Many views may overlap, so reading one counts though nothing is copied.
  document_.Charge(image, file.size());
  return shared = decoded = image.Take(document_.services.decode_image(file));
}

}  // namespace scenecast::assets::gltf
