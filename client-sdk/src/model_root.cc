#include "client-sdk/src/model_root.h"

#include <algorithm>

#include <absl/strings/match.h>
#include <pugixml.hpp>

#include "wire/files/formats.h"

namespace scenecast {
namespace {

// Empty if it does not exist.
std::filesystem::path RealPathOf(const std::filesystem::path& path) {
  std::error_code error;
  return std::filesystem::canonical(path.empty() ? "." : path, error);
}

bool LiesIn(const std::filesystem::path& folder, const std::filesystem::path& path) {
  return !folder.empty() && std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::string NameOfPackage(const std::filesystem::path& folder) {
  pugi::xml_document manifest;
  manifest.load_file((folder / "package.xml").c_str(),
                     pugi::parse_default | pugi::parse_trim_pcdata);
  return manifest.child("package").child_value("name");
}

std::map<std::string, std::filesystem::path> PackagesIn(const std::filesystem::path& workspace) {
  constexpr int kMostLevels = 6;
  std::map<std::string, std::filesystem::path> packages;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator
           entry(workspace, std::filesystem::directory_options::skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    const bool package = std::filesystem::is_regular_file(entry->path() / "package.xml", error);
    if (package) packages.emplace(NameOfPackage(entry->path()), entry->path());
    if (package || entry.depth() == kMostLevels ||
        entry->path().filename().string().starts_with('.'))
      entry.disable_recursion_pending();
  }
  return packages;
}

}  // namespace

ModelRoot::ModelRoot(const std::filesystem::path& model, const std::filesystem::path& wider)
    : folder_(RealPathOf(model.parent_path())),
      folders_{folder_},
      robot_(wire::ExtensionOfName(model.string()) == ".urdf") {
  if (!wider.empty()) folders_.push_back(RealPathOf(wider));
  if (robot_ && !wider.empty()) packages_ = PackagesIn(folders_.back());
  std::error_code error;
  for (std::filesystem::path above = folder_; robot_ && above.has_relative_path();
       above = above.parent_path()) {
    if (!std::filesystem::is_regular_file(above / "package.xml", error)) continue;
    package_ = NameOfPackage(above);
    packages_[package_] = above;
    folders_.push_back(above);
    break;
  }
}

bool ModelRoot::Holds(const std::filesystem::path& path, const wire::NamedFile& file) const {
  const std::filesystem::path real = RealPathOf(path);
  if (std::ranges::any_of(folders_, [&](const auto& folder) { return LiesIn(folder, real); }))
    return true;
  const std::filesystem::path parent = folder_.parent_path();
  if (!LiesIn(parent, real) || real == parent) return false;
  const std::string sibling = real.lexically_relative(parent).begin()->string();
  if (real != parent / sibling && wire::IsTextureFolderName(sibling)) return true;
  // A package with no package.xml is known by its layout. Its name alone would not do, since a
  // model could give the name of a home folder.
  return robot_ && (absl::EqualsIgnoreCase(sibling, "meshes") ||
                    absl::EqualsIgnoreCase(sibling, "mesh") || sibling == "materials" ||
                    (file.kind == wire::NamedFile::Kind::kMesh && folder_.filename() == "urdf" &&
                     parent.filename() == wire::PackageOf(file.key)));
}

std::filesystem::path ModelRoot::FolderOfPackage(const std::string& name) const {
  const auto found = packages_.find(name);
  return name.empty() || found == packages_.end() ? std::filesystem::path() : found->second;
}

bool ModelRoot::IsOfOtherPackageThan(const std::string& name) const {
  return !name.empty() && !package_.empty() && package_ != name;
}

}  // namespace scenecast
