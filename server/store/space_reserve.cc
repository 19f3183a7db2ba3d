#include "server/store/space_reserve.h"

#include <fcntl.h>
#include <unistd.h>

#include "wire/status/errors.h"

namespace scenecast::store {
namespace {

// Twice what SQLite's log holds before it is folded into the database.
constexpr uintmax_t kReserveBytes = 8 << 20;
constexpr uintmax_t kLeastFreeBytes = 1 << 20;

}  // namespace

absl::Status SpaceReserve::Check() {
  std::error_code unknown;
  const uintmax_t free = std::filesystem::space(file_.parent_path(), unknown).available;
  if (free < kLeastFreeBytes)
    return wire::Error(v1::REASON_STORAGE_FAILED,
                       "the disk of " + file_.parent_path().string() + " is full");
  if (held_ || free < 2 * kReserveBytes) return absl::OkStatus();
  held_ = true;
  if (const int file = open(file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600); file >= 0) {
    fallocate(file, FALLOC_FL_KEEP_SIZE, 0, kReserveBytes);
    close(file);
  }
  return absl::OkStatus();
}

void SpaceReserve::Release() {
  held_ = false;
  unlink(file_.c_str());
}

}  // namespace scenecast::store
