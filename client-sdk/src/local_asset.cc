#include "client-sdk/src/local_asset.h"

#include <absl/strings/match.h>
#include <nlohmann/json.hpp>

#include "client-sdk/src/files.h"
#include "wire/digest.h"
#include "wire/errors.h"
#include "wire/gltf_container.h"
#include "wire/obj_text.h"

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

absl::Status ScanGltfFiles(const fs::path& model, LocalFiles& files, Asset& asset) {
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
      ASSIGN_OR_RETURN(const std::string relative, wire::PathInFolder(name));
      ASSIGN_OR_RETURN(asset.files[name], ScanFile(model.parent_path() / relative, files));
    }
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
  wire::StatementReader reader(text);
  while (const wire::Statement* statement = reader.Next()) {
    std::vector<std::string_view> names;
    if (!key.empty()) names = {wire::MapIn(*statement).file};
    if (key.empty() && statement->keyword == "mtllib") names = wire::LibrariesIn(*statement);
    for (const std::string_view name : names) {
      if (name.empty()) continue;
      ASSIGN_OR_RETURN(const std::string named, wire::KeyOfObjFile(key, name));
      const fs::path found = FindInAnyCase(folder, named);
      if (found.empty() || asset.files.contains(named)) continue;
      ASSIGN_OR_RETURN(asset.files[named], ScanFile(found, files));
      if (key.empty()) RETURN_IF_ERROR(ScanObjFiles(folder, named, found, files, asset));
    }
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
