#include "server/assets/gltf/material.h"

#include <fmt/format.h>

#include "server/assets/gltf/material_factors.h"
#include "server/assets/image_edits.h"
#include "wire/files/gltf_container.h"
#include "wire/status/errors.h"

namespace scenecast::assets::gltf {
namespace {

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

SurfaceRef Materials::Find(uint64_t index) const {
  const auto found = surfaces_.find(index);
  return found == surfaces_.end() ? nullptr : found->second;
}

Surface Materials::Convert(const Item& material) {
  Surface surface;
  std::ranges::transform(TextureInfosOf(material), surface.maps.begin(),
                         [&](const Item& info) { return MapOf(info); });
  StackMaps(material, surface);
  ReadFactors(material, surface);
  return surface;
}

// They all take the sampler of the first.
void Materials::StackMaps(const Item& material, Surface& surface) {
  const std::array<Item, StackedMap::kUses> infos = StackedInfosOf(material);
  std::vector<StackedMap> stack;
  std::vector<ImageRef> images;
  TextureMap& stacked = surface.maps[kOcclusionMap];
  for (size_t use = 0; use < infos.size(); ++use) {
    const TextureMap map = MapOf(infos.at(use));
    if (map.image == nullptr) continue;
    if (stack.empty()) stacked = map;
    stack.push_back({static_cast<StackedMap::Use>(use), {}});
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
  if (UvSetOf(info) >= kUvSets) {
    Warn(document_.model, info.path() + " is left out: only four UV sets are kept");
    return map;
  }
  // Its own source is the fallback for the others.
  const Item fallback = texture["source"];
  absl::Status problem = absl::InvalidArgumentError(texture.path() + " has no image");
  for (const Item& source : {texture.Extension("EXT_texture_webp")["source"],
                             texture.Extension("EXT_texture_avif")["source"],
                             texture.Extension("KHR_texture_basisu")["source"], fallback}) {
    if (!source || map.image != nullptr) continue;
    const absl::StatusOr<ImageRef> image =
        ImageOf(source, /*spare=*/fallback && source.path() != fallback.path());
    problem = image.status();
    map.image = image.value_or(nullptr);
  }
  if (map.image == nullptr) {
    Warn(document_.model, std::string(problem.message()));
    return map;
  }
  if (texture["sampler"]) ReadSampler(document_.Find("samplers", texture["sampler"]), map);
  return map;
}

absl::StatusOr<ImageRef> Materials::ImageOf(const Item& index, bool spare) {
  try {
    const auto [entry, is_new] = images_.try_emplace(
        index.Count(), absl::InvalidArgumentError(index.path() + " cannot be read"));
    if (is_new) entry->second = Decode(document_.Find("images", index));
    return entry->second;
  } catch (const Failure& failure) {
    if (!spare || absl::IsAborted(failure.status)) throw;
    return failure.status;
  }
}

absl::StatusOr<ImageRef> Materials::Decode(const Item& image) {
  const std::string name = image["uri"] && !wire::IsDataUri(image["uri"].Text())
                               ? wire::DecodeUri(image["uri"].Text())
                               : image["name"].Name();
  const auto left_out = [&](absl::string_view cause) {
    return absl::InvalidArgumentError(fmt::format(
        "the texture {} is left out: {}",
        name.empty() ? image.path() : fmt::format("{} ({})", wire::Quoted(name), image.path()),
        std::string(cause)));
  };
  if (image["uri"] ? !document_.Has(image) : !image["bufferView"]) return left_out("it is missing");
  const std::string_view file =
      image["uri"] ? document_.Fetch(image) : document_.ViewBytes(image["bufferView"]);
  const auto [entry, is_new] = files_.try_emplace({file.data(), file.size()});
  if (is_new) {
    // Many views may overlap, so reading one counts though nothing is copied.
    document_.Charge(image, file.size());
    entry->second = document_.services.decode_image(file);
  }
  if (IsFaultOfImage(entry->second.status())) return left_out(entry->second.status().message());
  return image.Take(entry->second);
}

}  // namespace scenecast::assets::gltf
