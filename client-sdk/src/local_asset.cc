#include "client-sdk/src/local_asset.h"

#include <fstream>

#include <absl/strings/match.h>

#include "client-sdk/src/files.h"
#include "client-sdk/src/model_root.h"
#include "wire/files/formats.h"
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

// An image or a material library may have any name, and is then known by its content.
bool IsOfItsKind(const fs::path& path, const wire::NamedFile& file) {
  std::error_code error;
  wire::NamedFile target = file;
  // A link could give any file a name that suits.
  target.key = fs::canonical(path, error).string();
  if (wire::HasExtensionOfItsKind(target)) return true;
  std::string head(4096, '\0');
  head.resize(std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head)).gcount());
  if (file.kind == wire::NamedFile::Kind::kMaterials) return absl::StrContains(head, "newmtl");
  return file.kind == wire::NamedFile::Kind::kImage &&
         wire::ImageFormatOf(head) != wire::ImageFormat::kNone;
}

// Empty if it is missing, of which the server warns.
absl::StatusOr<fs::path> FindNamedFile(const fs::path& folder, const ModelRoot& root,
                                       wire::NamedFile file, const FileObserver& observer) {
  const auto refuse = [&](const char* problem) {
    return wire::Error(v1::REASON_INVALID_ASSET,
                       fmt::format("it names {}, which {}", wire::Quoted(file.key), problem));
  };
  const std::string package = wire::PackageOf(file.key);
  if (root.IsOfOtherPackageThan(package)) file.in_other_package = true;
  std::vector<std::string> paths = wire::SearchPathsOf(file);
  if (const fs::path known = root.FolderOfPackage(package); !known.empty())
    paths.insert(paths.begin(), known / wire::PathInPackage(file.key));
  bool outside = false;
  for (const std::string& relative : paths) {
    fs::path path = FindInAnyCase(folder, relative);
    if (observer && path.empty()) observer(folder / relative);
    if (path.empty()) continue;
    if (!root.Holds(path, file)) {
      // The other paths are only guesses.
      outside = outside || relative == paths.front() || !package.empty();
      continue;
    }
    if (observer) observer(path);
    if (IsOfItsKind(path, file)) return path;
    if (file.required) return refuse("is not a .bin file");
  }
  if (outside && !file.may_be_embedded)
    return refuse(
        "leads outside its folder; if you trust the model, import it with --root and a folder that "
        "holds both");
  if (file.required) return refuse("is missing");
  return fs::path();
}

absl::Status ScanNamedFiles(const fs::path& model, const fs::path& wider_root, LocalFiles& files,
                            const FileObserver& observer, Asset& asset) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(model));
  const ModelRoot root(model, wider_root);
  std::string named_bytes;
  return wire::VisitNamedFiles(
      bytes, [&](const wire::NamedFile& file) -> absl::StatusOr<std::optional<std::string_view>> {
        ASSIGN_OR_RETURN(const fs::path path,
                         FindNamedFile(model.parent_path(), root, file, observer));
        if (path.empty() || !wire::IsUtf8(file.key)) return std::nullopt;
        ASSIGN_OR_RETURN(asset.files[file.key], ScanFile(path, files));
        if (!wire::NamesFiles(file)) return std::nullopt;
        ASSIGN_OR_RETURN(named_bytes, ReadFile(path));
        return named_bytes;
      });
}

}  // namespace

absl::StatusOr<Asset> ScanAsset(const fs::path& path, const fs::path& root, LocalFiles& files,
                                const FileObserver& observer) {
  if (observer) observer(path);
  Asset asset;
  ASSIGN_OR_RETURN(asset.sha256, ScanFile(path, files));
  if (wire::IsModelName(path.string()))
    RETURN_IF_ERROR(
        wire::InContext(path.string(), ScanNamedFiles(path, root, files, observer, asset)));
  // It may be a graph. If it is damaged, the server can better say how.
  if (wire::ExtensionOfName(path.string()) == ".json")
    ScanNamedFiles(path, root, files, observer, asset).IgnoreError();
  return asset;
}

}  // namespace scenecast
