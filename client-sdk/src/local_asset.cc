#include "client-sdk/src/local_asset.h"

#include <nlohmann/json.hpp>

#include "client-sdk/src/files.h"
#include "wire/digest.h"
#include "wire/errors.h"
#include "wire/gltf_container.h"

namespace scenecast {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<std::string> ScanFile(const fs::path& path, LocalFiles& files) {
  // It is read again for the upload, which a pipe or a device would not survive.
  if (std::error_code error; fs::exists(path, error) && !fs::is_regular_file(path, error)) {
    return absl::InvalidArgumentError(path.string() + " is not a file");
  }
  wire::Hasher hasher;
  uint64_t size = 0;
  RETURN_IF_ERROR(ReadInPieces(path, [&](std::string_view piece) {
    hasher.Add(piece);
    size += piece.size();
    return absl::OkStatus();
  }));
  std::string digest = hasher.Finish();
  files[digest] = {path, size};
  return digest;
}

absl::Status ScanNamedFiles(const fs::path& model, LocalFiles& files, Asset& asset) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(model));
  ASSIGN_OR_RETURN(const wire::GltfChunks chunks, wire::SplitGltf(bytes));
  ASSIGN_OR_RETURN(nlohmann::json root, wire::ParseGltfJson(chunks.json));
  for (const char* list : {"buffers", "images"}) {
    for (const nlohmann::json& item : root[list]) {
      const auto uri = item.find("uri");
      if (uri == item.end() || !uri->is_string() ||
          wire::IsDataUri(uri->get_ref<const std::string&>()))
        continue;
      const std::string name = wire::DecodeUri(uri->get_ref<const std::string&>());
      const fs::path relative = fs::path(name).lexically_normal();
      if (relative.empty() || relative.is_absolute() || *relative.begin() == ".." ||
          name.find("://") != std::string::npos) {
        return wire::Error(
            v1::REASON_INVALID_ASSET,
            fmt::format("it names {}, which is outside its folder", wire::Quoted(name)));
      }
      ASSIGN_OR_RETURN(asset.files[name], ScanFile(model.parent_path() / relative, files));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Asset> ScanAsset(const fs::path& path, LocalFiles& files) {
  Asset asset;
  ASSIGN_OR_RETURN(asset.sha256, ScanFile(path, files));
  if (const std::string extension = ExtensionOf(path);
      extension == ".gltf" || extension == ".glb") {
    RETURN_IF_ERROR(wire::InContext(path.string(), ScanNamedFiles(path, files, asset)));
  }
  return asset;
}

}  // namespace scenecast
