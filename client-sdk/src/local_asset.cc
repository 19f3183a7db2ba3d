#include "client-sdk/src/local_asset.h"

#include <absl/strings/match.h>

#include "client-sdk/src/files.h"
#include "wire/files/named_files.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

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

// `name` is as the model gives it, and `path` is where that leads.
absl::Status ScanNamedFile(const fs::path& folder, const std::string& name, const fs::path& path,
                           LocalFiles& files, Asset& asset) {
  std::error_code error;
  if (const fs::path way = fs::relative(path, folder / ".", error);
      !way.empty() && *way.begin() == "..") {
    return wire::Error(
        v1::REASON_INVALID_ASSET,
        fmt::format("it names {}, which is a link to outside its folder", wire::Quoted(name)));
  }
  if (asset.files.contains(name)) return absl::OkStatus();
  ASSIGN_OR_RETURN(asset.files[name], ScanFile(path, files));
  return absl::OkStatus();
}

absl::Status ScanGltfFiles(const fs::path& model, LocalFiles& files, Asset& asset) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(model));
  ASSIGN_OR_RETURN(const std::vector<wire::NamedFile> named, wire::FilesNamedByGltf(bytes));
  const fs::path folder = model.parent_path();
  for (const wire::NamedFile& file : named) {
    if (std::error_code error; !file.required && !fs::exists(folder / file.path, error)) continue;
    RETURN_IF_ERROR(wire::InContext(
        file.place, ScanNamedFile(folder, file.key, folder / file.path, files, asset)));
  }
  return absl::OkStatus();
}

// Files that were made on Windows are often named in other letter case. Empty if there is none.
fs::path FindInAnyCase(fs::path place, const fs::path& relative) {
  std::error_code error;
  for (const fs::path& name : relative) {
    fs::path next = place / name;
    for (fs::directory_iterator entry(place / ".", error), end;
         entry != end && !fs::exists(next, error); entry.increment(error)) {
      if (absl::EqualsIgnoreCase(entry->path().filename().string(), name.string()))
        next = place / entry->path().filename();
    }
    place = next;
  }
  return fs::is_regular_file(place, error) ? place : fs::path();
}

// `key` is that of an MTL file, or empty for the model. The server warns of what is missing.
absl::Status ScanObjFiles(const fs::path& folder, const std::string& key, const fs::path& file,
                          LocalFiles& files, Asset& asset) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file));
  ASSIGN_OR_RETURN(const std::vector<wire::NamedFile> named, wire::FilesNamedByObj(key, text));
  for (const wire::NamedFile& other : named) {
    const fs::path found = FindInAnyCase(folder, other.path);
    if (found.empty() || asset.files.contains(other.key)) continue;
    RETURN_IF_ERROR(ScanNamedFile(folder, other.key, found, files, asset));
    if (key.empty())
      RETURN_IF_ERROR(
          wire::InContext(other.key, ScanObjFiles(folder, other.key, found, files, asset)));
  }
  return absl::OkStatus();
}

}  // namespace

bool IsModelFile(const fs::path& path) {
  const std::string extension = ExtensionOf(path);
  return extension == ".gltf" || extension == ".glb" || extension == ".obj";
}

absl::StatusOr<Asset> ScanAsset(const fs::path& path, LocalFiles& files) {
  Asset asset;
  ASSIGN_OR_RETURN(asset.sha256, ScanFile(path, files));
  if (!IsModelFile(path)) return asset;
  RETURN_IF_ERROR(
      wire::InContext(path.string(), ExtensionOf(path) == ".obj"
                                         ? ScanObjFiles(path.parent_path(), "", path, files, asset)
                                         : ScanGltfFiles(path, files, asset)));
  return asset;
}

}  // namespace scenecast
