#include "client-sdk/src/model_root.h"

#include <algorithm>

#include <absl/strings/match.h>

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

}  // namespace

ModelRoot::ModelRoot(const std::filesystem::path& model, const std::filesystem::path& wider)
    : folder_(RealPathOf(model.parent_path())),
      folders_{folder_},
      robot_(wire::ExtensionOfName(model.string()) == ".urdf") {
  if (!wider.empty()) folders_.push_back(RealPathOf(wider));
  std::error_code error;
  for (std::filesystem::path above = folder_; robot_ && above.has_relative_path();
       above = above.parent_path()) {
    if (!std::filesystem::exists(above / "package.xml", error)) continue;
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
  return robot_ && (absl::StartsWithIgnoreCase(sibling, "mesh") || sibling == "materials" ||
                    (file.kind == wire::NamedFile::Kind::kMesh && folder_.filename() == "urdf" &&
                     parent.filename() == wire::PackageOf(file.key)));
}

}  // namespace scenecast
