#include "server/assets/gltf_document.h"

#include <nlohmann/json.hpp>

#include "wire/gltf_container.h"

namespace scenecast::assets {
namespace {

using Json = nlohmann::json;

bool IsSupported(const std::string& extension) {
  static const std::set<std::string> kSupported = {"KHR_materials_emissive_strength",
                                                   "KHR_materials_unlit", "KHR_materials_variants",
                                                   "KHR_mesh_quantization"};
  return kSupported.contains(extension);
}

const Json& ArrayIn(const Json& root, const char* key) {
  static const Json kEmpty = Json::array();
  const auto found = root.find(key);
  return found != root.end() && found->is_array() ? *found : kEmpty;
}

absl::Status CheckExtensions(const Json& root, std::set<std::string>& warnings) {
  for (const Json& name : ArrayIn(root, "extensionsRequired")) {
    if (name.is_string() && !IsSupported(name)) {
      return absl::InvalidArgumentError(
          fmt::format("it requires the extension {}, which is not supported",
                      wire::Quoted(name.get<std::string>())));
    }
  }
  for (const Json& name : ArrayIn(root, "extensionsUsed")) {
    if (name.is_string() && !IsSupported(name) && warnings.size() < 16) {
      warnings.insert(fmt::format("the extension {} is not supported and has no effect",
                                  wire::Quoted(name.get<std::string>())));
    }
  }
  return absl::OkStatus();
}

// The bytes behind a buffer's or an image's URI.
absl::StatusOr<std::string> Fetch(const GltfSource& source, const std::string& uri) {
  if (wire::IsDataUri(uri)) return wire::DecodeDataUri(uri);
  const std::string name = wire::DecodeUri(uri);
  const auto found = source.files.find(name);
  if (found != source.files.end()) return std::string(found->second);
  return wire::Error(v1::REASON_ASSET_NOT_FOUND,
                     fmt::format("it names {}, which is not among its files", wire::Quoted(name)));
}

// Reads the buffers and images of `root` into a document, within the memory budget.
class BinaryReader {
 public:
  BinaryReader(const GltfSource& source, MemoryBudget& memory, GltfDocument& document)
      : source_(source), memory_(memory), document_(document) {}

  absl::Status ReadBuffer(const Json& item, std::string_view binary_chunk) {
    std::string fetched;
    std::string_view bytes = binary_chunk;
    if (item.contains("uri")) {
      ASSIGN_OR_RETURN(fetched, Fetch(source_, item.at("uri")));
      bytes = fetched;
    }
    const auto declared = item.at("byteLength").get<uint64_t>();
    if (declared > bytes.size()) {
      return absl::InvalidArgumentError(
          fmt::format("it is cut short: it has {} of its {} bytes", bytes.size(), declared));
    }
    RETURN_IF_ERROR(Charge(declared));
    document_.gltf.buffers.emplace_back().data.assign(bytes.data(), bytes.data() + declared);
    return absl::OkStatus();
  }

  absl::Status ReadImage(const Json& item) {
    const auto index = static_cast<int>(document_.gltf.images.size());
    document_.gltf.images.emplace_back().bufferView = item.value("bufferView", -1);
    if (!item.contains("uri")) return absl::OkStatus();
    ASSIGN_OR_RETURN(document_.image_files[index], Fetch(source_, item.at("uri")));
    return Charge(document_.image_files[index].size());
  }

 private:
  absl::Status Charge(uint64_t bytes) {
    ASSIGN_OR_RETURN(document_.leases.emplace_back(), memory_.Reserve(bytes));
    return absl::OkStatus();
  }

  const GltfSource& source_;
  MemoryBudget& memory_;
  GltfDocument& document_;
};

absl::Status ReadBinaries(const Json& buffers, const Json& images, std::string_view binary_chunk,
                          BinaryReader reader) {
  for (size_t i = 0; i < buffers.size(); ++i) {
    RETURN_IF_ERROR(wire::InContext(fmt::format("buffers[{}]", i),
                                    reader.ReadBuffer(buffers[i], i == 0 ? binary_chunk : "")));
  }
  for (size_t i = 0; i < images.size(); ++i) {
    RETURN_IF_ERROR(wire::InContext(fmt::format("images[{}]", i), reader.ReadImage(images[i])));
  }
  return absl::OkStatus();
}

absl::Status Parse(const GltfSource& source, MemoryBudget& memory, GltfDocument& document) {
  ASSIGN_OR_RETURN(const wire::GltfChunks chunks, wire::SplitGltf(source.bytes));
  // Parsed JSON takes many times the room of its text.
  ASSIGN_OR_RETURN(document.leases.emplace_back(), memory.Reserve(chunks.json.size() * 8));
  ASSIGN_OR_RETURN(Json root, wire::ParseGltfJson(chunks.json));
  const std::string version = root.value("/asset/version"_json_pointer, "");
  if (!version.starts_with("2.")) {
    return absl::InvalidArgumentError(
        fmt::format("asset.version is {}; only glTF 2 is supported", wire::Quoted(version)));
  }
  RETURN_IF_ERROR(CheckExtensions(root, document.warnings));

  // tinygltf gets the structure alone, so it has no file to look for and no offset to trust.
  const Json buffers = ArrayIn(root, "buffers");
  const Json images = ArrayIn(root, "images");
  if (!ArrayIn(root, "animations").empty()) document.warnings.insert("animations are not played");
  // It would also refuse some valid forms of the last three, which we do not use.
  for (const char* key : {"buffers", "images", "animations", "cameras", "skins"}) root.erase(key);
  const std::string structure = root.dump();
  std::string error;
  std::string warning;
  if (!tinygltf::TinyGLTF().LoadASCIIFromString(&document.gltf, &error, &warning, structure.data(),
                                                structure.size(), "") ||
      !error.empty()) {
    return absl::InvalidArgumentError("it is not valid glTF: " +
                                      wire::Shortened(error.substr(0, error.find('\n')), 200));
  }
  return ReadBinaries(buffers, images, chunks.binary, BinaryReader(source, memory, document));
}

}  // namespace

absl::StatusOr<GltfDocument> ParseGltf(const GltfSource& source, MemoryBudget& memory) {
  GltfDocument document;
  try {
    RETURN_IF_ERROR(Parse(source, memory, document));
  } catch (const Json::exception& error) {
    return absl::InvalidArgumentError("it is not valid glTF: " +
                                      wire::Shortened(error.what(), 200));
  }
  return document;
}

const tinygltf::Value& Member(const tinygltf::Value& object, const char* key) {
  static const tinygltf::Value kNull;
  return object.Has(key) ? object.Get(key) : kNull;
}

const tinygltf::Value& ExtensionMember(const tinygltf::ExtensionMap& extensions, const char* name,
                                       const char* key) {
  static const tinygltf::Value kNull;
  const auto found = extensions.find(name);
  return Member(found == extensions.end() ? kNull : found->second, key);
}

}  // namespace scenecast::assets
