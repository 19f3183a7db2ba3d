#include "wire/files/named_files.h"

#include <map>

#include <nlohmann/json.hpp>

#include "wire/files/gltf_container.h"
#include "wire/files/obj_text.h"
#include "wire/status/errors.h"

namespace scenecast::wire {

namespace {

// Each file once, however often it is named.
class FileList {
 public:
  absl::Status Add(NamedFile file) {
    const auto [entry, is_new] = indices_.emplace(file.key, files.size());
    if (is_new) files.push_back(file);
    files[entry->second].required |= file.required;
    if (files.size() <= kMostNamedFiles) return absl::OkStatus();
    return Error(v1::REASON_INVALID_ASSET, fmt::format("it names over {} files", kMostNamedFiles));
  }

  std::vector<NamedFile> files;

 private:
  std::map<std::string, size_t> indices_;
};

}  // namespace

absl::StatusOr<std::vector<NamedFile>> FilesNamedByGltf(std::string_view bytes) {
  ASSIGN_OR_RETURN(const GltfChunks chunks, SplitGltf(bytes));
  ASSIGN_OR_RETURN(nlohmann::json root, ParseGltfJson(chunks.json));
  FileList found;
  for (const std::string list : {"buffers", "images"}) {
    size_t index = 0;
    for (const nlohmann::json& item : root[list]) {
      const std::string place = fmt::format("{}[{}]", list, index++);
      const auto uri = item.find("uri");
      if (uri == item.end() || !uri->is_string() || IsDataUri(uri->get_ref<const std::string&>()))
        continue;
      const std::string key = DecodeUri(uri->get_ref<const std::string&>());
      const absl::StatusOr<std::string> path = PathInFolder(key);
      RETURN_IF_ERROR(InContext(place, path.status()));
      // Only the importer knows whether an image, or a buffer that an extension stands in for, is
      // used.
      RETURN_IF_ERROR(
          found.Add({key, *path, list == "buffers" && !item.contains("extensions"), place}));
    }
  }
  return std::move(found.files);
}

absl::StatusOr<std::vector<NamedFile>> FilesNamedByObj(const std::string& key,
                                                       std::string_view bytes) {
  FileList found;
  StatementReader reader(bytes);
  while (const Statement* statement = reader.Next()) {
    std::vector<std::string_view> names;
    if (!key.empty() && MapIn(*statement).shown) names = {MapIn(*statement).file};
    if (key.empty() && statement->keyword == "mtllib") names = LibrariesIn(*statement);
    for (const std::string_view name : names) {
      if (name.empty()) continue;
      const std::string place = fmt::format("line {}", statement->line);
      const absl::StatusOr<std::string> path = KeyOfObjFile(key, name);
      RETURN_IF_ERROR(InContext(place, path.status()));
      RETURN_IF_ERROR(found.Add({*path, *path, false, place}));
    }
  }
  return std::move(found.files);
}

}  // namespace scenecast::wire
