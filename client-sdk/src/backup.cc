// Client::Backup. backup.proto defines the folder.

#include <set>

#include <fcntl.h>
#include <fmt/format.h>
#include <scenecast/client.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client-sdk/src/files.h"
#include "client-sdk/src/transport.h"
#include "wire/protocol/backup_manifest.h"
#include "wire/protocol/conventions.h"
#include "wire/protocol/digest.h"

namespace scenecast {
namespace {

constexpr std::array<const char*, 2> kBackupFolders = {"blobs", "backup"};

absl::Status BackupFailure(const char* verb, const std::filesystem::path& path) {
  const int error = errno;
  return absl::ErrnoToStatus(error, std::string("cannot ") + verb + " " + path.string());
}

// Empty unless it is one of those that are named by their digests.
std::string DigestInPath(const std::string& path) {
  const size_t slash = path.find('/');
  const std::string digest = path.substr(slash + 1);
  return std::ranges::count(kBackupFolders, path.substr(0, slash)) > 0 && wire::IsDigest(digest)
             ? digest
             : "";
}

bool HasDigest(const std::filesystem::path& path, const std::string& digest) {
  wire::Hasher hasher;
  const auto add = [&](std::string_view bytes) {
    hasher.Add(bytes);
    return absl::OkStatus();
  };
  return ReadInPieces(path, add).ok() && hasher.Finish() == digest;
}

// Empty if it is missing or damaged.
v1::BackupManifest ManifestIn(const std::filesystem::path& file) {
  std::string bytes;
  ReadInPieces(file, [&](std::string_view piece) {
    bytes += piece;
    return absl::OkStatus();
  }).IgnoreError();
  return wire::ParseManifest(bytes).value_or(v1::BackupManifest());
}

// A backup's folder, which it keeps servers and other backups out of.
class BackupFolder {
 public:
  explicit BackupFolder(std::filesystem::path root) : root_(std::move(root)) {}
  BackupFolder(const BackupFolder&) = delete;
  ~BackupFolder() {
    Abandon();
    if (folder_ >= 0) close(folder_);
  }

  absl::Status Open() {
    std::error_code error;
    create_directories(root_.parent_path(), error);
    // It will hold connection tokens.
    if (mkdir(root_.c_str(), 0700) != 0 && errno != EEXIST) return BackupFailure("create", root_);
    folder_ = open(root_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder_ < 0) return BackupFailure("open", root_);
    if (flock(folder_, LOCK_EX | LOCK_NB) != 0)
      return absl::FailedPreconditionError(root_.string() +
                                           " is in use by a server or by another backup");
    for (const auto& entry : std::filesystem::directory_iterator(root_, error)) {
      const std::string name = entry.path().filename();
      const bool ours = name == wire::kBackupFormat || name == kPartial ||
                        (std::ranges::count(kBackupFolders, name) > 0 &&
                         exists(root_ / wire::kBackupFormat, error));
      // The root of a new disk has that one.
      if (ours || name == "lost+found") continue;
      return absl::FailedPreconditionError(fmt::format(
          "{} {}; give an empty folder, or that of an earlier backup", root_.string(),
          exists(root_ / "scenes.db", error) ? "is a server's data directory"
                                             : "holds " + name + ", which is no part of a backup"));
    }
    earlier = ManifestIn(root_ / wire::kBackupManifest);
    return absl::OkStatus();
  }

  // A file that has been damaged is not among them, and so is copied again.
  std::vector<std::string> WholeFiles() const {
    std::vector<std::string> paths = FilesByDigest();
    std::erase_if(paths, [&](const std::string& path) {
      return !HasDigest(root_ / path, DigestInPath(path));
    });
    return paths;
  }

  // Before each attempt.
  void Restart() {
    Abandon();
    named_.clear();
  }

  absl::Status Take(const v1::BackupFile& piece) {
    if (!piece.path().empty()) {
      RETURN_IF_ERROR(EndFile());
      RETURN_IF_ERROR(BeginFile(piece));
    }
    if (piece.present()) return absl::OkStatus();
    hasher_.Add(piece.data());
    summary.copied_bytes += piece.data().size();
    if (file_ != nullptr &&
        std::fwrite(piece.data().data(), 1, piece.data().size(), file_) == piece.data().size())
      return absl::OkStatus();
    return BackupFailure("write", root_ / path_);
  }

  // Once the server has sent all.
  absl::Status Finish() {
    if (path_ != wire::kBackupManifest) return absl::DataLossError("the server sent no manifest");
    if (std::fflush(file_) != 0 || syncfs(folder_) != 0) return BackupFailure("write", root_);
    v1::BackupManifest manifest = ManifestIn(root_ / kPartial);
    if (manifest.source().empty()) return absl::DataLossError("the manifest arrived damaged");
    // A scene that is damaged now keeps its earlier copy.
    for (const v1::BackupManifest::Entry& scene : earlier.scenes()) {
      if (earlier.source() == manifest.source() &&
          std::ranges::count(manifest.left_out(), scene.name()) > 0)
        *manifest.add_scenes() = scene;
    }
    Abandon();
    v1::BackupFile whole;
    whole.set_path(wire::kBackupManifest);
    whole.set_data(wire::SerializeManifest(manifest));
    summary.copied_bytes -= std::min<uint64_t>(summary.copied_bytes, whole.data().size());
    RETURN_IF_ERROR(Take(whole));
    RETURN_IF_ERROR(EndFile());
    if (syncfs(folder_) != 0) return BackupFailure("write", root_);
    summary.scenes = manifest.scenes_size();
    summary.files = named_.size();
    std::error_code ignored;
    for (const std::string& path : FilesByDigest()) {
      if (manifest.left_out().empty() && !named_.contains(path))
        std::filesystem::remove(root_ / path, ignored);
    }
    if (manifest.problems().empty()) return absl::OkStatus();
    return absl::DataLossError(
        fmt::format("the backup has all but what is damaged on the server, of which it keeps any "
                    "earlier copy: {}",
                    fmt::join(manifest.problems(), "; ")));
  }

  v1::BackupManifest earlier;
  BackupSummary summary;

 private:
  static constexpr char kPartial[] = "backup.partial";

  std::vector<std::string> FilesByDigest() const {
    std::vector<std::string> paths;
    std::error_code absent;
    for (const std::string folder : kBackupFolders) {
      for (const auto& entry : std::filesystem::directory_iterator(root_ / folder, absent)) {
        if (const std::string name = entry.path().filename(); wire::IsDigest(name))
          paths.push_back(std::filesystem::path(folder) / name);
      }
    }
    return paths;
  }

  absl::Status BeginFile(const v1::BackupFile& piece) {
    if (piece.path() != wire::kBackupFormat && piece.path() != wire::kBackupManifest &&
        DigestInPath(piece.path()).empty())
      return absl::DataLossError("the server named a file that is no part of a backup");
    named_.insert(piece.path());
    if (piece.present()) return absl::OkStatus();
    path_ = piece.path();
    hasher_ = {};
    const int file = openat(folder_, kPartial, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    file_ = file >= 0 ? fdopen(file, "wb") : nullptr;
    return file_ != nullptr ? absl::OkStatus() : BackupFailure("write", root_ / path_);
  }

  absl::Status EndFile() {
    if (file_ == nullptr) return absl::OkStatus();
    const std::string digest = DigestInPath(path_);
    const std::filesystem::path path = root_ / path_;
    if (!digest.empty() && hasher_.Finish() != digest)
      return absl::DataLossError(path.string() + " arrived damaged");
    mkdir(path.parent_path().c_str(), 0700);
    // The others are synced together, before the manifest names them.
    const bool written = std::fflush(file_) == 0 && (!digest.empty() || fsync(fileno(file_)) == 0);
    if (std::fclose(std::exchange(file_, nullptr)) != 0 || !written ||
        std::rename((root_ / kPartial).c_str(), path.c_str()) != 0)
      return BackupFailure("write", path);
    ++summary.copied_files;
    return absl::OkStatus();
  }

  void Abandon() {
    if (file_ == nullptr) return;
    std::fclose(std::exchange(file_, nullptr));
    unlinkat(folder_, kPartial, 0);
  }

  const std::filesystem::path root_;
  int folder_ = -1;
  std::set<std::string> named_;
  // Of the file that is being written.
  std::string path_;
  std::FILE* file_ = nullptr;
  wire::Hasher hasher_;
};

absl::Status FetchBackup(const Transport& transport, const BackupOptions& options,
                         BackupFolder& folder) {
  constexpr int kPathsInARequest = 8192;
  folder.Restart();
  const std::vector<std::string> present = folder.WholeFiles();
  const auto context = transport.NewContext("", std::nullopt);
  const auto stream = transport.upload_stub().Backup(context.get());
  v1::BackupRequest request;
  if (!options.replace && !folder.earlier.scenes().empty())
    request.set_source(folder.earlier.source());
  for (const std::string& path : present) {
    request.add_present(path);
    if (request.present_size() == kPathsInARequest) stream->Write(std::exchange(request, {}));
  }
  stream->WriteLast(request, {});
  absl::Status written;
  for (v1::BackupFile piece; written.ok() && stream->Read(&piece);) written = folder.Take(piece);
  if (!written.ok()) context->TryCancel();
  written.Update(transport.StatusOf(stream->Finish(), *context));
  return written;
}

}  // namespace

absl::StatusOr<BackupSummary> Client::Backup(const std::filesystem::path& folder,
                                             const BackupOptions& options) const {
  BackupFolder backup(folder);
  RETURN_IF_ERROR(backup.Open());
  RETURN_IF_ERROR(transport_->Retry(Deadline::max(),
                                    [&] { return FetchBackup(*transport_, options, backup); }));
  RETURN_IF_ERROR(backup.Finish());
  return backup.summary;
}

}  // namespace scenecast
