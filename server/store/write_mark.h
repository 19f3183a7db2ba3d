// How many writes a database has had, in a file outside it. SQLite takes a damaged or missing log
// for one that a crash cut short, and drops the rest with no word. The mark shows that.
#pragma once

#include <string>

#include <absl/status/status.h>

namespace scenecast::store {

// Not thread-safe.
class WriteMark {
 public:
  explicit WriteMark(std::string path) : path_(std::move(path)) {}
  WriteMark(const WriteMark&) = delete;
  ~WriteMark();

  // DATA_DAMAGED if the database has fewer. Call it first.
  absl::Status Check(int64_t writes, const std::string& database);
  // Call it once they are synced. It is not synced itself, so it may lag but never leads.
  void Set(int64_t writes) const;

 private:
  const std::string path_;
  int file_ = -1;
};

}  // namespace scenecast::store
