#include "server/store/data_directory.h"

#include <absl/strings/numbers.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/store/backup_restore.h"
#include "server/store/disk.h"
#include "server/store/sqlite_store.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::store {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormatPrefix = "scenecast ";

// Call it with errno set.
absl::Status Unwritable(const char* verb, const fs::path& path) {
  const bool denied = errno == EACCES || errno == EPERM;
  const bool read_only = errno == EROFS;
  absl::Status failure = DiskError(verb, path);
  const std::string cause(failure.message());
  if (read_only) return absl::Status(failure.code(), cause + "; mount a writable volume there");
  if (!denied) return failure;
  return absl::Status(failure.code(),
                      fmt::format("{0}; the server runs as user {1}, so give it the folder or the "
                                  "volume with chown -R {1}",
                                  cause, geteuid()));
}

absl::Status MakeFolder(const fs::path& path) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  // It will hold connection tokens.
  if (mkdir(path.c_str(), 0700) == 0) return SyncFolder(path / "..");
  if (errno != EEXIST) return Unwritable("create", path);
  return fs::is_directory(path, ignored) && access(path.c_str(), R_OK | W_OK | X_OK) != 0
             ? Unwritable("write to", path)
             : absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<void>> Lock(const fs::path& path) {
  const int fd = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0) return DiskError("open", path);
  std::shared_ptr<void> lock(nullptr, [fd](void*) { close(fd); });
  if (flock(fd, LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) return DiskError("lock", path);
  return absl::FailedPreconditionError(path.string() + " is in use by another server");
}

absl::StatusOr<int> FormatOf(const fs::path& file) {
  ASSIGN_OR_RETURN(const std::string text, ReadWhole(file));
  int version = 0;
  if (!text.starts_with(kFormatPrefix) ||
      !absl::SimpleAtoi(text.substr(kFormatPrefix.size()), &version) || version < 1)
    return Damaged(file, "it does not give a version");
  if (version <= kFormatVersion) return version;
  return absl::FailedPreconditionError(
      fmt::format("{} has format {}, and this server reads up to {}; use a newer one",
                  file.parent_path().string(), version, kFormatVersion));
}

absl::StatusOr<std::string> LinkKeyIn(const fs::path& file) {
  if (std::error_code error; !fs::exists(file, error))
    RETURN_IF_ERROR(WriteAtomically(file, wire::RandomHex(32)));
  ASSIGN_OR_RETURN(std::string key, ReadWhole(file));
  if (wire::IsDigest(key)) return key;
  return Damaged(file,
                 "it is not a key; delete it and start the server again, which ends all links");
}

}  // namespace

std::string FormatText() { return fmt::format("{}{}\n", kFormatPrefix, kFormatVersion); }

absl::StatusOr<DataDirectory> OpenDataDirectory(const fs::path& path) {
  std::error_code error;
  fs::path root = fs::absolute(path, error).lexically_normal();
  if (!root.has_filename()) root = root.parent_path();
  RETURN_IF_ERROR(MakeFolder(root));
  DataDirectory directory;
  ASSIGN_OR_RETURN(directory.lock, Lock(root));
  // It is written last, so it also says that the database must be there. SQLite would take a
  // missing or empty one for new.
  const fs::path format = root / "format";
  const fs::path database = root / "scenes.db";
  const bool established = fs::exists(format, error);
  int version = 0;
  if (established) {
    ASSIGN_OR_RETURN(version, FormatOf(format));
    RETURN_IF_ERROR(RestoreBackup(root));
    if (fs::file_size(database, error) == 0 || error)
      return Damaged(database, "it is missing or empty");
    if (access(database.c_str(), R_OK | W_OK) != 0) return Unwritable("write to", database);
  }
  ASSIGN_OR_RETURN(directory.scenes, OpenSqliteStore(database, /*create=*/!established));
  RETURN_IF_ERROR(MakeFolder(root / "blobs"));
  directory.blobs = std::make_unique<BlobFiles>(root / "blobs");
  // Format 2 only adds to the pieces, but an earlier server would drop those additions.
  if (version < kFormatVersion) RETURN_IF_ERROR(WriteAtomically(format, FormatText()));
  directory.link_key = LinkKeyIn(root / "link-key");
  return directory;
}

}  // namespace scenecast::store
