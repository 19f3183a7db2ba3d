#include "server/assets/asset_cache.h"

#include <map>

#include "server/assets/color_lut.h"
#include "server/assets/gltf/import.h"
#include "server/assets/obj/import.h"
#include "server/base/call/call_scope.h"
#include "wire/files/obj_text.h"
#include "wire/status/errors.h"

namespace scenecast::assets {
namespace {

thread_local int accepted_scopes = 0;

// Whatever a decoder objects to, a client hears that the asset is invalid, unless it hit a limit.
absl::Status AsInvalidAsset(const absl::Status& status) {
  RETURN_IF_ERROR(CheckCancelled());
  if (absl::IsResourceExhausted(status) || absl::IsNotFound(status) || absl::IsUnavailable(status))
    return status;
  return wire::Error(v1::REASON_INVALID_ASSET, std::string(status.message()));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const void>> AssetCache::FindOrMakeAny(const std::string& key,
                                                                      const Factory& make) {
  std::unique_lock lock(mutex_);
  if (auto found = entries_[key].lock()) return found;
  lock.unlock();
  RETURN_IF_ERROR(CheckCancelled());
  ASSIGN_OR_RETURN(std::shared_ptr<const void> made, make());
  // A decoder that is cancelled may leave its loops early, with no error.
  RETURN_IF_ERROR(CheckCancelled());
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

absl::Status AssetCache::Hold(const std::string& field, const std::string& digest,
                              LoadedAsset& loaded) {
  if (uploads_ == Uploads::kDropped) return absl::OkStatus();
  ASSIGN_OR_RETURN(loaded.blobs.emplace_back(), FindBlob(field, digest));
  return absl::OkStatus();
}

absl::StatusOr<ImageRef> AssetCache::DecodeImage(std::string_view file) {
  ASSIGN_OR_RETURN(const image::Size size, image::DeclaredSize(file));
  RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_image_side, std::max(size.width, size.height),
                             "pixels along a side of the image"));
  Image decoded;
  ASSIGN_OR_RETURN(decoded.lease, memory_.Reserve(size.pixels() * 4));
  ASSIGN_OR_RETURN(decoded.bitmap, image::Decode(file));
  decoded.translucent = image::HasAlpha(decoded.bitmap);
  return std::make_shared<const Image>(std::move(decoded));
}

template <typename T, typename Import>
absl::StatusOr<LoadedAsset> AssetCache::LoadLone(const v1::Asset& asset, const std::string& kind,
                                                 std::shared_ptr<const T> LoadedAsset::*member,
                                                 const Import& import) {
  if (!asset.files().empty()) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "files", "is set; only a model names files");
  }
  LoadedAsset loaded;
  RETURN_IF_ERROR(Hold("sha256", asset.sha256(), loaded));
  auto made =
      FindOrMake<T>(kind + " " + asset.sha256(), [&]() -> absl::StatusOr<std::shared_ptr<const T>> {
        ASSIGN_OR_RETURN(const store::BlobRef blob, FindBlob("sha256", asset.sha256()));
        return import(blob);
      });
  if (!made.ok()) return AsInvalidAsset(made.status());
  loaded.*member = *std::move(made);
  return loaded;
}

absl::StatusOr<LoadedAsset> AssetCache::LoadImage(const v1::Asset& asset) {
  return LoadLone(asset, "image", &LoadedAsset::image,
                  [&](const store::BlobRef& blob) { return DecodeImage(blob->bytes); });
}

absl::StatusOr<LoadedAsset> AssetCache::LoadPanorama(const v1::Asset& asset) {
  return LoadLone(asset, "panorama", &LoadedAsset::panorama, [&](const store::BlobRef& blob) {
    return ImportPanorama(blob->bytes, limits_, memory_);
  });
}

absl::StatusOr<LoadedAsset> AssetCache::LoadSkybox(const v1::Asset& asset) {
  ASSIGN_OR_RETURN(const LoadedAsset light, LoadPanorama(asset));
  auto loaded = LoadLone(
      asset, "backdrop", &LoadedAsset::backdrop,
      [&](const store::BlobRef& blob) { return ImportBackdrop(blob->bytes, limits_, memory_); });
  if (loaded.ok()) loaded->panorama = light.panorama;
  return loaded;
}

absl::StatusOr<LoadedAsset> AssetCache::LoadLut(const v1::Asset& asset) {
  return LoadLone(asset, "lut", &LoadedAsset::image,
                  [&](const store::BlobRef& blob) { return ImportLut(blob->bytes, memory_); });
}

AssetCache::Accepted::Accepted() { ++accepted_scopes; }
AssetCache::Accepted::~Accepted() { --accepted_scopes; }

absl::StatusOr<LoadedAsset> AssetCache::LoadShader(const v1::Asset& asset) {
  const auto import = [&](const store::BlobRef& blob) -> absl::StatusOr<ShaderCodeRef> {
    RETURN_IF_ERROR(
        CheckLimit(limits_, &Limits::max_shader_bytes, blob->bytes.size(), "bytes in the shader"));
    ASSIGN_OR_RETURN(ShaderCode code, ReadShader(blob->bytes));
    if (check_shader_ && accepted_scopes == 0) RETURN_IF_ERROR(check_shader_(blob->bytes));
    return std::make_shared<const ShaderCode>(std::move(code));
  };
  return LoadLone(asset, "shader", &LoadedAsset::shader, import);
}

bool AssetCache::HasShader(const std::string& digest) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find("shader " + digest);
  return found != entries_.end() && !found->second.expired();
}

absl::StatusOr<LoadedAsset> AssetCache::LoadFont(const v1::Asset& asset) {
  const auto import = [](const store::BlobRef& blob) -> absl::StatusOr<FontRef> {
    const auto font = std::make_shared<const Font>(Font{blob->bytes, blob});
    RETURN_IF_ERROR(OpenFace(font).status());
    return font;
  };
  return LoadLone(asset, "font", &LoadedAsset::font, import);
}

absl::StatusOr<LoadedAsset> AssetCache::LoadModel(const v1::Asset& asset) {
  LoadedAsset loaded;
  RETURN_IF_ERROR(Hold("sha256", asset.sha256(), loaded));
  std::string key = "model " + asset.sha256();
  for (const auto& [uri, digest] : std::map(asset.files().begin(), asset.files().end())) {
    RETURN_IF_ERROR(Hold(fmt::format("files[{}]", wire::Quoted(uri)), digest, loaded));
    key += fmt::format(" {} {} {}", digest, uri.size(), uri);
  }
  const auto decode_image = [this](std::string_view file) {
    return FindOrMake<Image>("image " + wire::DigestOf(file), [&] { return DecodeImage(file); });
  };
  auto model = FindOrMake<Model>(key, [&]() -> absl::StatusOr<std::shared_ptr<const Model>> {
    ASSIGN_OR_RETURN(const store::BlobRef blob, FindBlob("sha256", asset.sha256()));
    ModelSource source{.bytes = blob->bytes};
    std::vector<store::BlobRef> files;
    for (const auto& [uri, digest] : asset.files()) {
      ASSIGN_OR_RETURN(files.emplace_back(), FindBlob("files", digest));
      source.files[uri] = files.back()->bytes;
    }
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
