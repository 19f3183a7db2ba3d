#include "server/store/disk.h"

#include <array>

#include <fcntl.h>
#include <unistd.h>

#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::store {
namespace {

class File {
 public:
  File(const std::filesystem::path& path, int flags)
      : fd_(open(path.c_str(), flags | O_CLOEXEC, 0600)) {}
  File(const File&) = delete;
  ~File() {
    if (fd_ >= 0) close(fd_);
  }

  int operator*() const { return fd_; }

 private:
  const int fd_;
};

bool WriteAll(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

absl::Status DiskError(const char* verb, const std::filesystem::path& path) {
  const std::string cause = std::generic_category().message(errno);
  return wire::Error(v1::REASON_STORAGE_FAILED,
                     fmt::format("cannot {} {}: {}", verb, path.string(), cause));
}

absl::Status Damaged(const std::string& what, const std::string& how) {
  return wire::Error(v1::REASON_DATA_DAMAGED, fmt::format("{} is damaged: {}", what, how));
}

absl::Status WriteAtomically(const std::filesystem::path& path, std::string_view bytes) {
  const std::string partial = path.string() + "." + wire::RandomHex(4) + kPartial;
  const File file(partial, O_WRONLY | O_CREAT | O_EXCL);
  if (*file >= 0 && WriteAll(*file, bytes) && fsync(*file) == 0 &&
      rename(partial.c_str(), path.c_str()) == 0)
    return SyncFolder(path.parent_path());
  absl::Status failure = DiskError("write", path);
  unlink(partial.c_str());
  return failure;
}

absl::Status SyncFolder(const std::filesystem::path& folder) {
  const File file(folder, O_RDONLY | O_DIRECTORY);
  return *file >= 0 && fsync(*file) == 0 ? absl::OkStatus() : DiskError("sync", folder);
}

absl::StatusOr<std::string> ReadWhole(const std::filesystem::path& path) {
  const File file(path, O_RDONLY);
  if (*file < 0) return DiskError("open", path);
  std::string bytes;
  std::error_code unknown;
  if (const uintmax_t size = std::filesystem::file_size(path, unknown); !unknown)
    bytes.reserve(size);
  std::array<char, 1 << 16> buffer{};
  while (const ssize_t got = read(*file, buffer.data(), buffer.size())) {
    if (got < 0 && errno != EINTR) return DiskError("read", path);
    if (got > 0) bytes.append(buffer.data(), got);
  }
  return bytes;
}

}  // namespace scenecast::store
