#include "server/assets/asset_cache.h"

#include <map>

#include "server/assets/gltf/import.h"
#include "server/assets/obj/import.h"
#include "wire/errors.h"
#include "wire/obj_text.h"

namespace scenecast::assets {
namespace {

// Whatever a decoder objects to, a client hears that the asset is invalid, unless it hit a limit.
absl::Status AsInvalidAsset(const absl::Status& status) {
  if (absl::IsResourceExhausted(status) || absl::IsNotFound(status)) return status;
  return wire::Error(v1::REASON_INVALID_ASSET, std::string(status.message()));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const void>> AssetCache::FindOrMakeAny(const std::string& key,
                                                                      const Factory& make) {
  std::unique_lock lock(mutex_);
  if (auto found = entries_[key].lock()) return found;
  lock.unlock();
  ASSIGN_OR_RETURN(std::shared_ptr<const void> made, make());
  lock.lock();
  // Another thread may have made it meanwhile.
  std::weak_ptr<const void>& entry = entries_[key];
  if (auto found = entry.lock()) return found;
  entry = made;
  return made;
}

absl::StatusOr<store::BlobRef> AssetCache::FindBlob(const std::string& field,
                                                    const std::string& digest) {
  RETURN_IF_ERROR(store::CheckDigest(field, digest));
  ASSIGN_OR_RETURN(store::BlobRef blob, blobs_.Find(digest));
  if (blob == nullptr) return store::MissingAsset(field, digest);
  return blob;
}

absl::StatusOr<std::shared_ptr<const Image>> AssetCache::DecodeImage(const std::string& digest,
                                                                     std::string_view file) {
  const auto decode = [&]() -> absl::StatusOr<std::shared_ptr<const Image>> {
    ASSIGN_OR_RETURN(const image::Size size, image::DeclaredSize(file));
    RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_image_side, std::max(size.width, size.height),
                               "pixels along a side of the image"));
    Image decoded;
    ASSIGN_OR_RETURN(decoded.lease, memory_.Reserve(size.pixels() * 4));
    ASSIGN_OR_RETURN(decoded.bitmap, image::Decode(file));
    decoded.translucent = image::HasAlpha(decoded.bitmap);
    return std::make_shared<const Image>(std::move(decoded));
  };
  return FindOrMake<Image>("image " + digest, decode);
}

absl::StatusOr<store::BlobRef> AssetCache::FindLoneBlob(const v1::Asset& asset) {
  if (!asset.files().empty()) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "files", "is set; only a model names files");
  }
  return FindBlob("sha256", asset.sha256());
}

absl::StatusOr<LoadedAsset> AssetCache::LoadPanorama(const v1::Asset& asset) {
  ASSIGN_OR_RETURN(const store::BlobRef blob, FindLoneBlob(asset));
  auto panorama = FindOrMake<Panorama>(
      "panorama " + blob->digest, [&] { return ImportPanorama(blob->bytes, limits_, memory_); });
  if (!panorama.ok()) return AsInvalidAsset(panorama.status());
  return LoadedAsset{.panorama = *std::move(panorama), .blobs = {blob}};
}

absl::StatusOr<LoadedAsset> AssetCache::LoadImage(const v1::Asset& asset) {
  ASSIGN_OR_RETURN(const store::BlobRef blob, FindLoneBlob(asset));
  auto image = DecodeImage(blob->digest, blob->bytes);
  if (!image.ok()) return AsInvalidAsset(image.status());
  return LoadedAsset{.image = *std::move(image), .blobs = {blob}};
}

absl::StatusOr<LoadedAsset> AssetCache::LoadModel(const v1::Asset& asset) {
  ASSIGN_OR_RETURN(const store::BlobRef blob, FindBlob("sha256", asset.sha256()));
  LoadedAsset loaded{.blobs = {blob}};
  ModelSource source{.bytes = blob->bytes};
  std::string key = "model " + blob->digest;
  for (const auto& [uri, digest] : std::map(asset.files().begin(), asset.files().end())) {
    ASSIGN_OR_RETURN(const store::BlobRef file,
                     FindBlob(fmt::format("files[{}]", wire::Quoted(uri)), digest));
    loaded.blobs.push_back(file);
    source.files[uri] = file->bytes;
    key += fmt::format(" {} {} {}", digest, uri.size(), uri);
  }
  const auto decode_image = [this](std::string_view file) {
    return DecodeImage(wire::DigestOf(file), file);
  };
  auto model = FindOrMake<Model>(key, [&] {
    return (wire::IsObj(source.bytes) ? ImportObj : ImportGltf)(
        source, {.limits = limits_, .memory = memory_, .decode_image = decode_image});
  });
  if (!model.ok()) return AsInvalidAsset(model.status());
  loaded.model = *std::move(model);
  return loaded;
}

void AssetCache::Sweep() {
  const std::lock_guard lock(mutex_);
  absl::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
  if (entries_.size() < entries_.capacity() / 8) entries_.rehash(0);
}

}  // namespace scenecast::assets
