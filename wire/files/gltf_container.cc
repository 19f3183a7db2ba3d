#include "wire/files/gltf_container.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>

#include "wire/files/formats.h"
#include "wire/files/text_encoding.h"
#include "wire/status/errors.h"

namespace scenecast::wire {
namespace {

constexpr int kMaxNesting = 64;

uint32_t WordAt(std::string_view bytes, size_t offset) {
  uint32_t word = 0;
  for (size_t i = 0; i < 4; ++i)
    word |= uint32_t{static_cast<uint8_t>(bytes[offset + i])} << (8 * i);
  return word;
}

absl::Status Invalid(const std::string& message) {
  return Error(v1::REASON_INVALID_ASSET, message);
}

int DeepestNesting(std::string_view json) {
  int depth = 0;
  int deepest = 0;
  bool in_string = false;
  for (size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '"') in_string = !in_string;
    if (in_string) {
      if (json[i] == '\\') ++i;
    } else if (json[i] == '[' || json[i] == '{') {
      deepest = std::max(deepest, ++depth);
    } else if (json[i] == ']' || json[i] == '}') {
      --depth;
    }
  }
  return deepest;
}

}  // namespace

absl::StatusOr<GltfChunks> SplitGltf(std::string_view file) {
  if (!file.starts_with("glTF")) return GltfChunks{.json = file};
  if (file.size() < 12) return Invalid("the GLB is cut short inside its header");
  if (const uint32_t version = WordAt(file, 4); version != 2) {
    return Invalid(fmt::format("the GLB has version {}; only 2 is supported", version));
  }
  const size_t length = WordAt(file, 8);
  if (length > file.size()) {
    return Invalid(
        fmt::format("the GLB is cut short: it has {} of its {} bytes", file.size(), length));
  }
  GltfChunks chunks;
  for (size_t offset = 12; offset < length;) {
    if (length - offset < 8 || WordAt(file, offset) > length - offset - 8) {
      return Invalid(fmt::format("the GLB's chunk at byte {} runs past the file's end", offset));
    }
    const std::string_view type = file.substr(offset + 4, 4);
    const std::string_view data = file.substr(offset + 8, WordAt(file, offset));
    if (type == "JSON") chunks.json = data;
    if (type.starts_with("BIN")) chunks.binary = data;
    offset += 8 + data.size();
  }
  return chunks;
}

absl::StatusOr<nlohmann::json> ParseGltfJson(std::string_view bytes) {
  std::string storage;
  const std::string_view json = ToUtf8(bytes, Decoding::kUnicodeOrLatin1, storage).value_or("");
  if (DeepestNesting(json) <= kMaxNesting) {
    nlohmann::json root = nlohmann::json::parse(json, nullptr, /*allow_exceptions=*/false);
    if (root.is_object()) return root;
  }
  return Invalid(
      fmt::format("it is not a {} file, or it is damaged or cut short", kModelFormatNames));
}

std::string DecodeUri(std::string_view uri) {
  std::string decoded;
  for (size_t i = 0; i < uri.size(); ++i) {
    if (uri[i] == '%' && i + 2 < uri.size() && absl::ascii_isxdigit(uri[i + 1]) &&
        absl::ascii_isxdigit(uri[i + 2])) {
      decoded += static_cast<char>(std::stoi(std::string(uri.substr(i + 1, 2)), nullptr, 16));
      i += 2;
    } else {
      decoded += uri[i];
    }
  }
  return decoded;
}

bool IsDataUri(std::string_view uri) { return uri.starts_with("data:"); }

absl::StatusOr<std::string> DecodeDataUri(std::string_view uri) {
  const size_t comma = uri.find(',');
  if (comma != std::string_view::npos) {
    const std::string_view data = uri.substr(comma + 1);
    if (!uri.substr(0, comma).ends_with(";base64")) return DecodeUri(data);
    if (std::string bytes; absl::Base64Unescape({data.data(), data.size()}, &bytes)) return bytes;
  }
  return Invalid("its data URI is damaged");
}

}  // namespace scenecast::wire
