#include "wire/files/file_names.h"

#include <algorithm>
#include <filesystem>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "wire/files/formats.h"
#include "wire/files/text_encoding.h"
#include "wire/status/errors.h"

namespace scenecast::wire {
namespace {

constexpr std::string_view kPackageScheme = "package://";
constexpr size_t kLongestPath = 4096;
// How far above a URDF file its package is looked for.
constexpr int kMostLevelsUp = 8;

bool IsAbsolutePath(std::string_view path) {
  return path.starts_with('/') || (path.size() > 2 && path[1] == ':' && path[2] == '/');
}

bool IsUrl(std::string_view name) {
  return name.starts_with("//") || name.find("://") != std::string_view::npos;
}

std::string Normalized(const std::filesystem::path& path) {
  return path.lexically_normal().string();
}

// The robot's own package may have been renamed, as by a download of its repository.
std::vector<std::string> SearchPathsInPackage(const std::string& key, bool own) {
  std::vector<std::string> paths;
  const auto add_upwards = [&](const std::string& tail) {
    std::string up;
    for (int level = 0; level <= kMostLevelsUp; ++level, up += "../") paths.push_back(up + tail);
  };
  add_upwards(key.substr(kPackageScheme.size()));
  if (own) add_upwards(PathInPackage(key));
  return paths;
}

}  // namespace

std::string KeyOfNamedFile(const std::string& from, std::string_view name) {
  std::string storage;
  if (!IsUtf8(name)) name = ToUtf8(name, Decoding::kUnicodeOrLatin1, storage).value_or("");
  if (name.size() > 1 && name.starts_with('"') && name.ends_with('"'))
    name = name.substr(1, name.size() - 2);
  std::string path = Shortened(name, kLongestPath);
  std::ranges::replace(path, '\\', '/');
  if (path.starts_with("file://")) path.erase(0, 7);
  // Gazebo's name for a package.
  if (path.starts_with("model://")) path.replace(0, 8, kPackageScheme);
  if (IsUrl(path) || IsAbsolutePath(path)) return path;
  const size_t scheme = from.starts_with(kPackageScheme) ? kPackageScheme.size() : 0;
  return from.substr(0, scheme) +
         Normalized(std::filesystem::path(from.substr(scheme)).parent_path() / path);
}

std::vector<std::string> SearchPathsOf(const NamedFile& file) {
  const std::string path = KeyOfNamedFile("", file.key);
  if (path.starts_with(kPackageScheme)) return SearchPathsInPackage(path, !file.in_other_package);
  if (path.empty() || IsUrl(path) || path.find('\0') != std::string::npos) return {};
  std::vector<std::string> paths = {path};
  if (file.kind == NamedFile::Kind::kBuffer) return paths;
  const auto add = [&](const std::string& other) {
    if (std::ranges::count(paths, other) == 0) paths.push_back(other);
  };
  const std::string& whole = file.original_path.empty() ? path : file.original_path;
  std::vector<std::string> tails;
  for (size_t end = whole.size(); tails.size() < 3 && end > 0 && end != std::string::npos;) {
    end = whole.rfind('/', end - 1);
    if (const std::string tail = whole.substr(end + 1); !tail.empty() && !tail.starts_with(".."))
      tails.insert(tails.begin(), tail);
  }
  for (const std::string& tail : tails) {
    add(tail);
    if (absl::StrContains(tail, '/')) add("../" + tail);
  }
  if (file.kind != NamedFile::Kind::kImage || tails.empty()) return paths;
  for (const char* folder : {"textures/", "../textures/", "texture/", "tex/", "maps/"})
    add(folder + tails.back());
  return paths;
}

bool HasExtensionOfItsKind(const NamedFile& file) {
  const std::string extension = ExtensionOfName(file.key);
  switch (file.kind) {
    case NamedFile::Kind::kBuffer:
      return extension == ".bin" || extension == ".glbin" || extension == ".glbuf";
    case NamedFile::Kind::kImage:
      return IsImageName(file.key);
    case NamedFile::Kind::kMaterials:
      return extension == ".mtl";
    case NamedFile::Kind::kMesh:
      return IsModelName(file.key) && extension != ".zip";
  }
  return false;
}

bool IsTextureFolderName(std::string_view name) {
  const std::string lower = absl::AsciiStrToLower(std::string(name));
  return absl::StrContains(lower, "texture") || lower == "tex" || lower == "maps";
}

std::string PackageOf(const std::string& key) {
  if (!key.starts_with(kPackageScheme)) return "";
  return key.substr(kPackageScheme.size(),
                    key.find('/', kPackageScheme.size()) - kPackageScheme.size());
}

std::string PathInPackage(const std::string& key) {
  return key.substr(key.find('/', kPackageScheme.size()) + 1);
}

}  // namespace scenecast::wire
