#include "wire/files/formats.h"

#include <cstring>
#include <filesystem>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include "wire/files/obj_text.h"
#include "wire/files/text_encoding.h"
#include "wire/status/errors.h"

namespace scenecast::wire {
namespace {

constexpr size_t kHeadBytes = 256 << 10;

absl::Status Unsupported(const char* format, const char* advice) {
  return Error(v1::REASON_INVALID_ASSET,
               fmt::format("it is {}, which cannot be opened; {}", format, advice));
}

bool IsIfc(const std::string& head) {
  const size_t schema = head.find("FILE_SCHEMA");
  return schema != std::string::npos &&
         absl::StrContains(head.substr(schema, head.find(';', schema) - schema), "'IFC");
}

bool IsTga(std::string_view file) {
  if (file.size() < 18) return false;
  const auto byte = [&](size_t at) { return static_cast<uint8_t>(file[at]); };
  return byte(1) <= 1 && std::set{1, 2, 3, 9, 10, 11}.contains(byte(2)) &&
         std::set{8, 15, 16, 24, 32}.contains(byte(16)) && byte(12) + byte(13) > 0 &&
         byte(14) + byte(15) > 0;
}

}  // namespace

size_t BinaryStlLength(std::string_view file) {
  constexpr size_t kHeaderBytes = 84;
  constexpr size_t kMostPadding = 4096;
  if (file.size() < kHeaderBytes) return 0;
  uint32_t triangles = 0;
  std::memcpy(&triangles, &file[kHeaderBytes - 4], 4);
  // Some writers never go back to fill in the count.
  if (triangles == 0) return (file.size() - kHeaderBytes) % 50 == 0 ? file.size() : 0;
  const size_t length = kHeaderBytes + size_t{50} * triangles;

  return length <= file.size() && file.size() - length <= kMostPadding ? length : 0;
}

absl::StatusOr<ModelFormat> ModelFormatOf(std::string_view file) {
  constexpr char kExport[] = "export it as glTF";
  if (file.starts_with("glTF")) return ModelFormat::kGltf;
  if (file.starts_with("PK\3\4") || file.starts_with("PK\5\6")) return ModelFormat::kZip;
  if (file.starts_with("Kaydara FBX Binary")) return ModelFormat::kFbx;
  if (file.starts_with("BLENDER")) return Unsupported("a Blender file", kExport);
  if (file.starts_with("PXR-USDC") || file.starts_with("#usda"))
    return Unsupported("a USD file", kExport);

  std::string storage;
  const std::string_view text =
      ToUtf8(file.substr(0, kHeadBytes), Decoding::kUnicodeOrLatin1, storage).value_or("");
  const std::string head(absl::StripLeadingAsciiWhitespace({text.data(), text.size()}));
  if (head.starts_with("ply") && absl::StrContains(head, "end_header")) return ModelFormat::kPly;
  // Its header may hold any text, and often starts with "solid".
  if (BinaryStlLength(file) > 0) return ModelFormat::kStl;
  if (head.starts_with("ISO-10303-21")) {
    if (IsIfc(head))
      return Unsupported("an IFC file", "convert it first, as with: IfcConvert in.ifc out.glb");
    return ModelFormat::kStep;
  }
  if (head.starts_with('<') && absl::StrContains(head, "<COLLADA")) return ModelFormat::kCollada;
  if (head.starts_with('<') && absl::StrContains(head, "<robot")) return ModelFormat::kUrdf;
  if (head.starts_with("version https://git-lfs"))
    return Unsupported("a Git LFS pointer", "fetch the model itself with: git lfs pull");
  if (IsObj(file)) return ModelFormat::kObj;
  if (absl::StartsWithIgnoreCase(head, "solid")) return ModelFormat::kStl;
  if (!head.starts_with('{') && absl::StrContains(head, "FBXHeaderExtension"))
    return ModelFormat::kFbx;
  return ModelFormat::kGltf;
}

ImageFormat ImageFormatOf(std::string_view file) {
  for (const char* start : {"\x89PNG", "\xff\xd8", "P5", "P6", "P7", "#?", "\xabKTX"}) {
    if (file.starts_with(start)) return ImageFormat::kBuiltIn;
  }
  if (file.size() < 18) return ImageFormat::kNone;
  if (file.starts_with("RIFF") && file.substr(8, 4) == "WEBP") return ImageFormat::kWebp;
  if (file.substr(4, 4) == "ftyp" && file.substr(0, 64).find("avi") != std::string_view::npos)
    return ImageFormat::kAvif;
  if (file.starts_with("BM") && file[17] == 0) return ImageFormat::kBmp;
  if (file.starts_with("v/1\1")) return ImageFormat::kExr;
  return IsTga(file) ? ImageFormat::kTga : ImageFormat::kNone;
}

std::string ExtensionOfName(std::string_view name) {
  return absl::AsciiStrToLower(std::filesystem::path(name).extension().string());
}

bool IsModelName(std::string_view name) {
  static const std::set<std::string> kExtensions = {".3mf",  ".dae",   ".fbx",  ".glb", ".gltf",
                                                    ".obj",  ".ply",   ".step", ".stl", ".stp",
                                                    ".urdf", ".xacro", ".zip"};
  return kExtensions.contains(ExtensionOfName(name));
}

bool IsImageName(std::string_view name) {
  static const std::set<std::string> kExtensions = {".avif", ".bmp",  ".jfif", ".jpeg",
                                                    ".jpg",  ".ktx2", ".pam",  ".pgm",
                                                    ".png",  ".ppm",  ".tga",  ".webp"};
  return kExtensions.contains(ExtensionOfName(name));
}

}  // namespace scenecast::wire
