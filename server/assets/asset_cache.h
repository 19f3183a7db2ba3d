// Decodes uploads, and hands out one copy of each while any is in use.
#pragma once

#include <functional>
#include <mutex>

#include "scenecast/v1/values.pb.h"
#include "server/assets/conversion/asset_files.h"
#include "server/assets/font.h"
#include "server/assets/lighting/backdrop.h"
#include "server/assets/lighting/light_profile.h"
#include "server/assets/lighting/panorama.h"
#include "server/assets/model.h"
#include "server/store/blob_store.h"
#include "wire/status/status_macros.h"

namespace scenecast::v1 {
class Solid;
}

namespace scenecast::assets {

struct SoundClip;
namespace babylon {
struct File;
}

// A decoded asset. Holding it keeps both it and its uploads on the server.
struct LoadedAsset {
  // Those that it was loaded as are set.
  std::shared_ptr<const Image> image;
  std::shared_ptr<const Model> model;
  std::shared_ptr<const SoundClip> sound;
  std::shared_ptr<const Panorama> panorama;
  std::shared_ptr<const Backdrop> backdrop;
  std::shared_ptr<const LightProfile> profile;
  ShaderCodeRef shader;
  std::shared_ptr<const babylon::File> graph;
  FontRef font;
  // Set if it has a conversion that this server made. Holding it saves making that again.
  std::shared_ptr<const ConvertedAsset> converted;
  std::vector<store::BlobRef> blobs;
};

// Thread-safe. Decoding runs on the caller's thread and holds no lock.
class AssetCache {
 public:
  // A render worker stores nothing, so it reads an upload only to decode it.
  enum class Uploads { kHeld, kDropped };
  AssetCache(const Limits& limits, MemoryBudget& memory, store::BlobStore& blobs,
             Uploads uploads = Uploads::kHeld)
      : limits_(limits), memory_(memory), blobs_(blobs), uploads_(uploads) {}

  // For an asset that a client brings, and that has no conversion. If it needs one, the result's
  // `converted` has it. Load that asset while the result is held.
  absl::StatusOr<LoadedAsset> ConvertImage(const v1::Asset& asset);
  absl::StatusOr<LoadedAsset> ConvertSound(const v1::Asset& asset);
  absl::StatusOr<LoadedAsset> ConvertModel(const v1::Asset& asset);
  // For a solid that a client brings, whose models have their conversions. The result's `converted`
  // has the solid's digest, with its StoredSolid as the conversion. An error's field starts with
  // "solid".
  absl::StatusOr<LoadedAsset> ConvertSolid(const v1::Solid& solid);
  // Keeps the `result` of a solid that has one, and does not decode it.
  absl::StatusOr<LoadedAsset> HoldSolid(const v1::Solid& solid);

  // These convert nothing. All give ASSET_NOT_FOUND, INVALID_ASSET or LIMIT_EXCEEDED.
  absl::StatusOr<LoadedAsset> LoadImage(const v1::Asset& asset);
  // A render worker plays nothing, so its result has no sound.
  absl::StatusOr<LoadedAsset> LoadSound(const v1::Asset& asset);
  absl::StatusOr<LoadedAsset> LoadModel(const v1::Asset& asset);
  absl::StatusOr<LoadedAsset> LoadPanorama(const v1::Asset& asset);
  // A panorama and a backdrop.
  absl::StatusOr<LoadedAsset> LoadSkybox(const v1::Asset& asset);
  // An image, as ImportLut gives it.
  absl::StatusOr<LoadedAsset> LoadLut(const v1::Asset& asset);
  absl::StatusOr<LoadedAsset> LoadGraph(const v1::Asset& asset);
  absl::StatusOr<LoadedAsset> LoadLightProfile(const v1::Asset& asset);
  absl::StatusOr<LoadedAsset> LoadShader(const v1::Asset& asset);
  absl::StatusOr<LoadedAsset> LoadFont(const v1::Asset& asset);

  // A shader that is not in use must pass this. It gets the client's text.
  using ShaderCheck = std::function<absl::Status(std::string_view)>;
  void CheckShadersWith(ShaderCheck check) { check_shader_ = std::move(check); }
  bool HasShader(const std::string& digest);

  // While one lives, the shaders that its thread loads skip that check. It is for what a server has
  // accepted before, which must open quickly, and whatever the driver here says.
  class Accepted {
   public:
    Accepted();
    Accepted(const Accepted&) = delete;
    ~Accepted();
  };

  // The object of that key, which starts with a word for its type. `make` runs unless one is in
  // use.
  template <typename T, typename Make>
  absl::StatusOr<std::shared_ptr<const T>> FindOrMake(const std::string& key, const Make& make) {
    ASSIGN_OR_RETURN(std::shared_ptr<const void> found, FindOrMakeAny(key, make));
    return std::static_pointer_cast<const T>(std::move(found));
  }

  const Limits& limits() const { return limits_; }
  MemoryBudget& memory() { return memory_; }
  store::BlobStore& blobs() { return blobs_; }

  // Forgets the keys of what is no longer in use.
  void Sweep();

 private:
  using Factory = std::function<absl::StatusOr<std::shared_ptr<const void>>()>;

  absl::StatusOr<std::shared_ptr<const void>> FindOrMakeAny(const std::string& key,
                                                            const Factory& make);
  // Null unless one is in use.
  template <typename T>
  std::shared_ptr<const T> Find(const std::string& key);
  absl::StatusOr<store::BlobRef> FindBlob(const std::string& field, const std::string& digest);
  // The asset's uploads, if this cache holds any.
  absl::StatusOr<LoadedAsset> Hold(const v1::Asset& asset);
  absl::StatusOr<std::shared_ptr<const Model>> ImportModel(AssetFiles& files);
  absl::StatusOr<Converter::Answer> MakeSolid(const v1::Solid& solid, const std::string& digest);
  // `import` makes a `member` of the blob, unless one of that `kind` is in use.
  template <typename T, typename Import>
  absl::StatusOr<LoadedAsset> LoadLone(const v1::Asset& asset, const std::string& kind,
                                       std::shared_ptr<const T> LoadedAsset::*member,
                                       const Import& import);
  absl::StatusOr<ImageRef> DecodeImage(std::string_view file);
  // As that, unless the same image is in use.
  absl::StatusOr<ImageRef> FindOrDecodeImage(std::string_view file);

  const Limits& limits_;
  MemoryBudget& memory_;
  store::BlobStore& blobs_;
  const Uploads uploads_;
  Converter converter_{limits_};
  ShaderCheck check_shader_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, std::weak_ptr<const void>> entries_;
};

}  // namespace scenecast::assets
