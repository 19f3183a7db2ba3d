#include "client-sdk/cli/followed_files.h"

#include <csignal>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace scenecast::cli {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kPollPeriod(50);
// An editor may remove a file before it writes the new one, and an exporter writes several in turn.
constexpr milliseconds kQuietTime(100);
constexpr milliseconds kLongWrite(5000);

// Linux refuses a read lease on a file that any program has open for writing. For another user's
// file, or on some network drives, it does not tell.
bool IsOpenForWriting(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return false;
  const int file = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return false;
  // A writer that arrives during the lease would otherwise end this program with SIGIO.
  fcntl(file, F_SETSIG, SIGURG);
  const bool refused = fcntl(file, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
  struct statfs drive {};
  // NFS and SMB also refuse one that their server has not granted.
  const bool remote = refused && fstatfs(file, &drive) == 0 &&
                      (drive.f_type == NFS_SUPER_MAGIC || drive.f_type == SMB2_SUPER_MAGIC ||
                       drive.f_type == CIFS_SUPER_MAGIC);
  close(file);
  return refused && !remote;
}

uint64_t NanosecondsOf(const timespec& time) {
  return time.tv_sec * 1'000'000'000ULL + time.tv_nsec;
}

bool WasJustWritten(const std::filesystem::path& path) {
  std::error_code error;
  const auto written = std::filesystem::last_write_time(path, error);
  return !error &&
         std::chrono::abs(std::filesystem::file_time_type::clock::now() - written) < kQuietTime;
}

}  // namespace

FollowedFiles::Version FollowedFiles::VersionOf(const std::filesystem::path& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return {};
  return {file.st_dev, file.st_ino, static_cast<uint64_t>(file.st_size),
          NanosecondsOf(file.st_mtim), NanosecondsOf(file.st_ctim)};
}

FollowedFiles::Versions FollowedFiles::Current() const {
  Versions versions = read_;
  for (auto& [path, version] : versions) version = VersionOf(path);
  return versions;
}

void FollowedFiles::Add(const std::filesystem::path& path) {
  for (milliseconds waited(0); !read_.contains(path); waited += kPollPeriod) {
    const Version version = VersionOf(path);
    if (!IsOpenForWriting(path) && !WasJustWritten(path)) {
      read_[path] = version;
      return;
    }
    if (waited == kLongWrite)
      fmt::print(stderr, "scenecast: waiting for a program to finish writing {}\n", path.string());
    std::this_thread::sleep_for(kPollPeriod);
  }
}

bool FollowedFiles::Changed() const { return Current() != read_; }

void FollowedFiles::WaitForSave(milliseconds patience) const {
  for (milliseconds waited(0); !Changed(); waited += kPollPeriod) {
    if (waited >= patience) return;
    std::this_thread::sleep_for(kPollPeriod);
  }
  for (Versions earlier = read_, now = Current(); now != earlier; now = Current()) {
    earlier = now;
    std::this_thread::sleep_for(kQuietTime);
  }
}

}  // namespace scenecast::cli
