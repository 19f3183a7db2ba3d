#include "server/store/write_mark.h"

#include <absl/strings/numbers.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "server/store/disk.h"

namespace scenecast::store {

WriteMark::~WriteMark() {
  if (file_ >= 0) close(file_);
}

absl::Status WriteMark::Check(int64_t writes, const std::string& database) {
  int64_t marked = 0;
  if (absl::SimpleAtoi(ReadWhole(path_).value_or(""), &marked) && marked > writes) {
    return Damaged(database + "-wal",
                   fmt::format("the last {} of {} writes are missing. Restore the whole directory, "
                               "or delete {} to go on without them",
                               marked - writes, marked, path_));
  }
  file_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  return file_ >= 0 ? absl::OkStatus() : DiskError("open", path_);
}

void WriteMark::Set(int64_t writes) const {
  const std::string text = fmt::format("{:020}\n", writes);
  std::ignore = pwrite(file_, text.data(), text.size(), 0);
}

}  // namespace scenecast::store
