#include "server/assets/asset_cache.h"

#include <map>

#include "scenecast/v1/stored.pb.h"
#include "server/assets/babylon/file.h"
#include "server/assets/color_lut.h"
#include "server/assets/conversion/solid_source.h"
#include "server/assets/gltf/import.h"
#include "server/assets/obj/import.h"
#include "server/assets/pixels.h"
#include "server/assets/sound_clip.h"
#include "server/base/call/call_scope.h"
#include "wire/files/formats.h"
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

using DigestMap = google::protobuf::Map<std::string, std::string>;

std::string KeyOfFiles(const std::string& digest, const DigestMap& files) {
  std::string key = fmt::format(" {} {}", digest, files.size());
  for (const auto& [uri, file] : std::map(files.begin(), files.end()))
    key += fmt::format(" {} {} {}", file, uri.size(), uri);
  return key;
}

std::string ConversionKeyOf(const v1::Asset& asset) {
  return "conversion" + KeyOfFiles(asset.sha256(), asset.files());
}

std::string ModelKeyOf(const v1::Asset& asset) {
  const v1::Conversion& conversion = asset.conversion();
  return "model" + KeyOfFiles(asset.sha256(), asset.files()) +
         KeyOfFiles(conversion.sha256(), conversion.files()) + KeyOfFiles("", conversion.images());
}

// The converter starts what it objects to with the path of the field.
absl::Status AsInvalidSolid(const absl::Status& status) {
  RETURN_IF_ERROR(CheckCancelled());
  const std::string text(status.message());
  if (const size_t space = text.find(' ');
      absl::IsInvalidArgument(status) && text.starts_with("solid") && space != std::string::npos)
    return wire::FieldError(v1::REASON_INVALID_VALUE, text.substr(0, space),
                            text.substr(space + 1));
  const bool invalid = absl::IsInvalidArgument(status) || absl::IsAborted(status);
  return wire::InField("solid", invalid ? wire::Error(v1::REASON_INVALID_VALUE, text) : status);
}

}  // namespace

template <typename T>
std::shared_ptr<const T> AssetCache::Find(const std::string& key) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr
                                 : std::static_pointer_cast<const T>(found->second.lock());
}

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

absl::StatusOr<LoadedAsset> AssetCache::Hold(const v1::Asset& asset) {
  LoadedAsset loaded;
  if (uploads_ == Uploads::kDropped) return loaded;
  const auto hold_all = [&](const char* field, const DigestMap& files) {
    for (const auto& [key, digest] : std::map(files.begin(), files.end())) {
      ASSIGN_OR_RETURN(loaded.blobs.emplace_back(),
                       FindBlob(fmt::format("{}[{}]", field, wire::Quoted(key)), digest));
    }
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(loaded.blobs.emplace_back(), FindBlob("sha256", asset.sha256()));
  RETURN_IF_ERROR(hold_all("files", asset.files()));
  if (!asset.has_conversion()) return loaded;
  const v1::Conversion& conversion = asset.conversion();
  if (!conversion.sha256().empty()) {
    ASSIGN_OR_RETURN(loaded.blobs.emplace_back(),
                     FindBlob("conversion.sha256", conversion.sha256()));
  }
  RETURN_IF_ERROR(hold_all("conversion.files", conversion.files()));
  RETURN_IF_ERROR(hold_all("conversion.images", conversion.images()));
  loaded.converted = Find<ConvertedAsset>(ConversionKeyOf(asset));
  return loaded;
}

absl::StatusOr<ImageRef> AssetCache::DecodeImage(std::string_view file) {
  ASSIGN_OR_RETURN(const image::Size size, SizeOfImage(file));
  RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_image_side, std::max(size.width, size.height),
                             "pixels along a side of the image"));
  Image decoded;
  ASSIGN_OR_RETURN(decoded.lease, memory_.Reserve(size.pixels() * 4));
  ASSIGN_OR_RETURN(decoded.bitmap, PixelsOfImage(file));
  decoded.translucent = image::HasAlpha(decoded.bitmap);
  return std::make_shared<const Image>(std::move(decoded));
}

absl::StatusOr<ImageRef> AssetCache::FindOrDecodeImage(std::string_view file) {
  return FindOrMake<Image>("image " + wire::DigestOf(file), [&] { return DecodeImage(file); });
}

template <typename T, typename Import>
absl::StatusOr<LoadedAsset> AssetCache::LoadLone(const v1::Asset& asset, const std::string& kind,
                                                 std::shared_ptr<const T> LoadedAsset::*member,
                                                 const Import& import) {
  if (!asset.files().empty()) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "files", "is set; only a model names files");
  }
  ASSIGN_OR_RETURN(LoadedAsset loaded, Hold(asset));
  const auto& images = asset.conversion().images();
  const std::string& digest =
      images.contains(asset.sha256()) ? images.at(asset.sha256()) : asset.sha256();
  auto made = FindOrMake<T>(kind + " " + digest, [&]() -> absl::StatusOr<std::shared_ptr<const T>> {
    ASSIGN_OR_RETURN(const store::BlobRef blob, FindBlob("sha256", digest));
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

absl::StatusOr<LoadedAsset> AssetCache::LoadSound(const v1::Asset& asset) {
  if (!asset.files().empty())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "files", "is set; only a model names files");
  ASSIGN_OR_RETURN(LoadedAsset loaded, Hold(asset));
  if (uploads_ == Uploads::kDropped) return loaded;
  const std::string& converted = asset.conversion().sha256();
  const std::string& digest = converted.empty() ? asset.sha256() : converted;
  auto clip = FindOrMake<SoundClip>(
      "sound " + digest, [&]() -> absl::StatusOr<std::shared_ptr<const SoundClip>> {
        ASSIGN_OR_RETURN(const store::BlobRef blob, FindBlob("sha256", digest));
        std::optional<SoundClip> read = ReadPlainWav(blob->bytes);
        if (!read)
          return absl::InvalidArgumentError(
              "its conversion has no sound; leave the conversion out");
        RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_sound_seconds,
                                   static_cast<uint64_t>(std::ceil(read->seconds())),
                                   "seconds of sound"));
        read->owner = blob;
        return std::make_shared<const SoundClip>(*std::move(read));
      });
  if (!clip.ok()) return AsInvalidAsset(clip.status());
  loaded.sound = *std::move(clip);
  return loaded;
}

absl::StatusOr<LoadedAsset> AssetCache::ConvertSound(const v1::Asset& asset) {
  ASSIGN_OR_RETURN(LoadedAsset loaded, Hold(asset));
  if (ReadPlainWav(loaded.blobs.at(0)->bytes)) return loaded;
  auto converted = FindOrMake<ConvertedAsset>(
      ConversionKeyOf(asset), [&]() -> absl::StatusOr<std::shared_ptr<const ConvertedAsset>> {
        AssetFiles files(asset, blobs_, &converter_);
        RETURN_IF_ERROR(files.ConvertSound());
        return std::make_shared<const ConvertedAsset>(files.converted());
      });
  if (!converted.ok()) return AsInvalidAsset(converted.status());
  loaded.converted = *std::move(converted);
  return loaded;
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

absl::StatusOr<LoadedAsset> AssetCache::LoadLightProfile(const v1::Asset& asset) {
  return LoadLone(asset, "profile", &LoadedAsset::profile, [&](const store::BlobRef& blob) {
    return ImportLightProfile(blob->bytes, memory_);
  });
}

AssetCache::Accepted::Accepted() { ++accepted_scopes; }
AssetCache::Accepted::~Accepted() { --accepted_scopes; }

absl::StatusOr<LoadedAsset> AssetCache::LoadShader(const v1::Asset& asset) {
  if (asset.has_conversion())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "conversion", "is set; a shader has none");
  const auto import = [&](const store::BlobRef& blob) -> absl::StatusOr<ShaderCodeRef> {
    RETURN_IF_ERROR(
        CheckLimit(limits_, &Limits::max_shader_bytes, blob->bytes.size(), "bytes in the shader"));
    ASSIGN_OR_RETURN(ShaderCode code, ReadShader(blob->bytes));
    if (check_shader_ && accepted_scopes == 0) RETURN_IF_ERROR(check_shader_(blob->bytes));
    return std::make_shared<const ShaderCode>(std::move(code));
  };
  return LoadLone(asset, "shader", &LoadedAsset::shader, import);
}

absl::StatusOr<LoadedAsset> AssetCache::LoadGraph(const v1::Asset& asset) {
  if (asset.has_conversion())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "conversion", "is set; a graph has none");
  ASSIGN_OR_RETURN(LoadedAsset loaded, Hold(asset));
  const auto import = [&]() -> absl::StatusOr<std::shared_ptr<const babylon::File>> {
    std::vector<store::BlobRef> held;
    ASSIGN_OR_RETURN(held.emplace_back(), FindBlob("sha256", asset.sha256()));
    ModelSource source{held[0]->bytes, {}};
    for (const auto& [key, digest] : asset.files()) {
      ASSIGN_OR_RETURN(held.emplace_back(), FindBlob("files", digest));
      source.files.emplace(key, held.back()->bytes);
    }
    const auto decode = [&](std::string_view image) { return FindOrDecodeImage(image); };
    ASSIGN_OR_RETURN(babylon::File file, babylon::ReadFile(source, {limits_, memory_, decode}));
    return std::make_shared<const babylon::File>(std::move(file));
  };
  auto made =
      FindOrMake<babylon::File>("graph file" + KeyOfFiles(asset.sha256(), asset.files()), import);
  if (!made.ok()) return AsInvalidAsset(made.status());
  loaded.graph = *std::move(made);
  return loaded;
}

bool AssetCache::HasShader(const std::string& digest) {
  return Find<ShaderCode>("shader " + digest) != nullptr;
}

absl::StatusOr<LoadedAsset> AssetCache::LoadFont(const v1::Asset& asset) {
  const auto import = [](const store::BlobRef& blob) -> absl::StatusOr<FontRef> {
    const FontRef font = MakeFont(blob->bytes, blob);
    RETURN_IF_ERROR(OpenFace(font).status());
    return font;
  };
  return LoadLone(asset, "font", &LoadedAsset::font, import);
}

absl::StatusOr<std::shared_ptr<const Model>> AssetCache::ImportModel(AssetFiles& files) {
  const auto decode_image = [&](std::string_view uploaded) -> absl::StatusOr<ImageRef> {
    ASSIGN_OR_RETURN(const std::string_view file, files.Image(uploaded));
    return FindOrDecodeImage(file);
  };
  ASSIGN_OR_RETURN(const ModelSource source, files.Model());
  ASSIGN_OR_RETURN(
      Model model,
      (wire::IsObj(source.bytes) ? ImportObj : ImportGltf)(
          source, {.limits = limits_, .memory = memory_, .decode_image = decode_image}));
  model.lacks_conversion = files.incomplete();
  return Share(std::move(model));
}

absl::StatusOr<LoadedAsset> AssetCache::LoadModel(const v1::Asset& asset) {
  ASSIGN_OR_RETURN(LoadedAsset loaded, Hold(asset));
  auto model = FindOrMake<Model>(ModelKeyOf(asset), [&] {
    AssetFiles files(asset, blobs_, nullptr);
    return ImportModel(files);
  });
  if (!model.ok()) return AsInvalidAsset(model.status());
  loaded.model = *std::move(model);
  return loaded;
}

absl::StatusOr<LoadedAsset> AssetCache::ConvertImage(const v1::Asset& asset) {
  ASSIGN_OR_RETURN(LoadedAsset loaded, Hold(asset));
  if (wire::ImageFormatOf(loaded.blobs.at(0)->bytes) <= wire::ImageFormat::kBuiltIn) return loaded;
  auto converted = FindOrMake<ConvertedAsset>(
      ConversionKeyOf(asset), [&]() -> absl::StatusOr<std::shared_ptr<const ConvertedAsset>> {
        AssetFiles files(asset, blobs_, &converter_);
        RETURN_IF_ERROR(files.Image(loaded.blobs[0]->bytes).status());
        return std::make_shared<const ConvertedAsset>(files.converted());
      });
  if (!converted.ok()) return AsInvalidAsset(converted.status());
  loaded.converted = *std::move(converted);
  return loaded;
}

absl::StatusOr<LoadedAsset> AssetCache::ConvertModel(const v1::Asset& asset) {
  ASSIGN_OR_RETURN(LoadedAsset loaded, Hold(asset));
  loaded.converted = Find<ConvertedAsset>(ConversionKeyOf(asset));
  if (loaded.converted != nullptr) return loaded;
  loaded.model = Find<Model>(ModelKeyOf(asset));
  if (loaded.model == nullptr || loaded.model->lacks_conversion) {
    // Only importing it tells which of its images it uses.
    AssetFiles files(asset, blobs_, &converter_);
    absl::StatusOr<std::shared_ptr<const Model>> model = ImportModel(files);
    if (!model.ok()) return AsInvalidAsset(model.status());
    const ConvertedAsset& converted = files.converted();
    ASSIGN_OR_RETURN(loaded.model,
                     FindOrMake<Model>(ModelKeyOf(converted.asset), [&] { return model; }));
    if (converted.asset.has_conversion() && loaded.model->refusal.empty()) {
      ASSIGN_OR_RETURN(loaded.converted, FindOrMake<ConvertedAsset>(ConversionKeyOf(asset), [&] {
                         return std::make_shared<const ConvertedAsset>(converted);
                       }));
    }
  }
  if (!loaded.model->refusal.empty())
    return wire::Error(v1::REASON_INVALID_ASSET, loaded.model->refusal);
  return loaded;
}

absl::StatusOr<Converter::Answer> AssetCache::MakeSolid(const v1::Solid& solid,
                                                        const std::string& digest) {
  std::map<std::string, std::string> models;
  uint64_t triangles = 0;
  RETURN_IF_ERROR(VisitSolids(
      solid, "solid", [&](const v1::Solid& inner, const std::string& field, uint64_t /*depth*/) {
        if (!inner.has_model()) return absl::OkStatus();
        ASSIGN_OR_RETURN(const LoadedAsset loaded, LoadModel(inner.model()));
        RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_solid_triangles,
                                   triangles += loaded.model->triangles,
                                   "triangles in its models"));
        models[field] = TrianglesAtRest(*loaded.model).SerializeAsString();
        return absl::OkStatus();
      }));
  std::map<std::string, std::string_view> files(models.begin(), models.end());
  files["digest"] = digest;
  return converter_.Run(Converter::Job::kSolid, solid.SerializeAsString(), files);
}

absl::StatusOr<LoadedAsset> AssetCache::ConvertSolid(const v1::Solid& solid) {
  RETURN_IF_ERROR(VisitSolids(
      solid, "solid", [&](const v1::Solid& /*inner*/, const std::string& field, uint64_t depth) {
        return wire::InField(
            field, CheckLimit(limits_, &Limits::max_solid_depth, depth, "levels of solids"));
      }));
  const std::string digest = DigestOfSolid(solid);
  const auto named = [&](std::vector<store::BlobRef> blobs) {
    ConvertedAsset converted{.blobs = std::move(blobs)};
    converted.asset.set_sha256(digest);
    converted.asset.mutable_conversion()->set_sha256(converted.blobs.at(0)->digest);
    return std::make_shared<const ConvertedAsset>(std::move(converted));
  };
  // A client may have written this one itself, so no other commit gets it from the cache.
  const store::BlobRef given = FindBlob("result", solid.result().sha256()).value_or(nullptr);
  v1::StoredSolid stored;
  const absl::StatusOr<std::shared_ptr<const ConvertedAsset>> converted =
      given != nullptr && stored.ParseFromString(given->bytes) && stored.source() == digest
          ? named({given})
          : FindOrMake<ConvertedAsset>(
                "solid " + digest, [&]() -> absl::StatusOr<std::shared_ptr<const ConvertedAsset>> {
                  ASSIGN_OR_RETURN(const Converter::Answer answer, MakeSolid(solid, digest));
                  AssetFiles files({}, blobs_, nullptr);
                  RETURN_IF_ERROR(files.Store(answer.message.file).status());
                  return named(files.converted().blobs);
                });
  if (!converted.ok()) return AsInvalidSolid(converted.status());
  return LoadedAsset{.converted = *converted, .blobs = (*converted)->blobs};
}

absl::StatusOr<LoadedAsset> AssetCache::HoldSolid(const v1::Solid& solid) {
  ASSIGN_OR_RETURN(LoadedAsset loaded, Hold(solid.result()));
  if (uploads_ == Uploads::kHeld)
    loaded.converted = Find<ConvertedAsset>("solid " + DigestOfSolid(solid));
  return loaded;
}

void AssetCache::Sweep() {
  const std::lock_guard lock(mutex_);
  absl::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
  if (entries_.size() < entries_.capacity() / 8) entries_.rehash(0);
}

}  // namespace scenecast::assets
