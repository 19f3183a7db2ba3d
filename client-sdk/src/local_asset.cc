#include "client-sdk/src/local_asset.h"

#include <absl/strings/match.h>
#include <nlohmann/json.hpp>

#include "client-sdk/src/files.h"
#include "wire/files/gltf_container.h"
#include "wire/files/obj_text.h"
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

absl::Status ScanUri(const fs::path& folder, const nlohmann::json& item, bool needed,
                     LocalFiles& files, Asset& asset) {
  const auto uri = item.find("uri");
  if (uri == item.end() || !uri->is_string() || wire::IsDataUri(uri->get_ref<const std::string&>()))
    return absl::OkStatus();
  const std::string name = wire::DecodeUri(uri->get_ref<const std::string&>());
  ASSIGN_OR_RETURN(const std::string relative, wire::PathInFolder(name));
  if (std::error_code error; !needed && !fs::exists(folder / relative, error))
    return absl::OkStatus();
  return ScanNamedFile(folder, name, folder / relative, files, asset);
}

absl::Status ScanGltfFiles(const fs::path& model, LocalFiles& files, Asset& asset) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(model));
  ASSIGN_OR_RETURN(const wire::GltfChunks chunks, wire::SplitGltf(bytes));
  ASSIGN_OR_RETURN(nlohmann::json root, wire::ParseGltfJson(chunks.json));
  for (const std::string list : {"buffers", "images"}) {
    size_t index = 0;
    for (const nlohmann::json& item : root[list]) {
      // Only the server knows whether an image, or a buffer that an extension stands in for, is
      // used.
      const bool needed = list == "buffers" && !item.contains("extensions");
      RETURN_IF_ERROR(wire::InContext(fmt::format("{}[{}]", list, index++),
                                      ScanUri(model.parent_path(), item, needed, files, asset)));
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
    if (!key.empty() && wire::MapIn(*statement).shown) names = {wire::MapIn(*statement).file};
    if (key.empty() && statement->keyword == "mtllib") names = wire::LibrariesIn(*statement);
    for (const std::string_view name : names) {
      if (name.empty()) continue;
      const absl::StatusOr<std::string> named = wire::KeyOfObjFile(key, name);
      RETURN_IF_ERROR(wire::InContext(fmt::format("line {}", statement->line), named.status()));
      const fs::path found = FindInAnyCase(folder, *named);
      if (found.empty() || asset.files.contains(*named)) continue;
      RETURN_IF_ERROR(ScanNamedFile(folder, *named, found, files, asset));
      if (key.empty())
        RETURN_IF_ERROR(wire::InContext(*named, ScanObjFiles(folder, *named, found, files, asset)));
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
