#include "server/store/segment_files.h"

#include <sys/stat.h>

#include "server/store/disk.h"
#include "wire/protocol/digest.h"
#include "wire/status/status_macros.h"

namespace scenecast::store {
namespace {

absl::Status DeleteTree(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  errno = error.value();
  return error ? DiskError("delete", path) : absl::OkStatus();
}

absl::Status KeepInFolder(const std::filesystem::path& folder, const std::set<std::string>& names) {
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    if (!names.contains(entry.path().filename())) RETURN_IF_ERROR(DeleteTree(entry.path()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SegmentFiles::Put(int64_t scene, const std::string& digest,
                               std::string_view bytes) const {
  const std::filesystem::path own = folder_ / std::to_string(scene);
  for (const std::filesystem::path& folder : {folder_, own}) {
    if (mkdir(folder.c_str(), 0700) == 0) RETURN_IF_ERROR(SyncFolder(folder.parent_path()));
  }
  return WriteAtomically(own / digest, bytes);
}

absl::StatusOr<std::optional<std::string>> SegmentFiles::Read(int64_t scene,
                                                              const std::string& digest) const {
  const std::filesystem::path path = folder_ / std::to_string(scene) / digest;
  absl::StatusOr<std::string> bytes = ReadWhole(path);
  if (std::error_code error; !bytes.ok() && !std::filesystem::exists(path, error) && !error)
    return std::nullopt;
  RETURN_IF_ERROR(bytes.status());
  if (wire::DigestOf(*bytes) == digest) return *std::move(bytes);
  return Damaged(path, "its bytes do not have that digest");
}

absl::Status SegmentFiles::Keep(int64_t scene, const std::set<std::string>& digests) const {
  return KeepInFolder(folder_ / std::to_string(scene), digests);
}

absl::Status SegmentFiles::DeleteScene(int64_t scene) const {
  return DeleteTree(folder_ / std::to_string(scene));
}

absl::Status SegmentFiles::KeepScenes(const std::set<int64_t>& scenes) const {
  std::set<std::string> names;
  for (const int64_t scene : scenes) names.insert(std::to_string(scene));
  return KeepInFolder(folder_, names);
}

}  // namespace scenecast::store
