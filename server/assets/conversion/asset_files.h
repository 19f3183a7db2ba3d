// An asset's files in the formats that the server reads itself.
#pragma once

#include "scenecast/v1/values.pb.h"
#include "server/assets/conversion/converter.h"
#include "server/assets/importing.h"
#include "server/store/blob_store.h"

namespace scenecast::assets {

// An asset with its conversion, and the blobs that this names.
struct ConvertedAsset {
  v1::Asset asset;
  std::vector<store::BlobRef> blobs;
};

// For one import. What it returns lasts as long as it does.
class AssetFiles {
 public:
  // With a converter, what needs converting is converted and stored. With none, it must be in the
  // asset's own conversion.
  AssetFiles(v1::Asset asset, store::BlobStore& blobs, Converter* converter)
      : converted_{std::move(asset), {}}, blobs_(blobs), converter_(converter) {}

  // A glTF or OBJ file.
  absl::StatusOr<ModelSource> Model();
  // The asset itself, or an image of the model.
  absl::StatusOr<std::string_view> Image(std::string_view file);
  // Stores the asset as a plain WAV file. It needs a converter.
  absl::Status ConvertSound();
  // Keeps a file that was made some other way. Returns its digest.
  absl::StatusOr<std::string> Store(std::string_view bytes);

  // Its asset has no conversion if nothing needed one.
  const ConvertedAsset& converted() const { return converted_; }
  // An image was left out for want of a converter.
  bool incomplete() const { return incomplete_; }

 private:
  using Digests = google::protobuf::Map<std::string, std::string>;

  absl::StatusOr<std::string_view> Read(const std::string& digest);
  absl::StatusOr<ModelSource> Read(const std::string& digest, const Digests& files);

  ConvertedAsset converted_;
  store::BlobStore& blobs_;
  Converter* const converter_;
  std::vector<store::BlobRef> read_;
  bool incomplete_ = false;
};

}  // namespace scenecast::assets
