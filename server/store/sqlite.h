// One connection to an SQLite database.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <variant>

#include <absl/status/statusor.h>

struct sqlite3;
struct sqlite3_stmt;

namespace scenecast::store {

// Not thread-safe. Its errors are the store's, and name the file.
class Sqlite {
 public:
  // Strings are bound as blobs.
  using Value = std::variant<int64_t, std::string_view>;

  struct Row {
    int64_t Number(int column) const;
    std::string Bytes(int column) const;

    sqlite3_stmt* statement;
  };

  explicit Sqlite(std::string path) : path_(std::move(path)) {}
  Sqlite(const Sqlite&) = delete;
  ~Sqlite();

  absl::Status Open();
  void KeepLogOnClose(bool keep);
  const std::string& path() const { return path_; }

  // `sql` is one statement, and a literal: values reach it only as parameters.
  absl::Status Run(const char* sql, std::initializer_list<Value> values = {},
                   const std::function<absl::Status(const Row&)>& take = nullptr);
  // Of the first column of the last row, or 0.
  absl::StatusOr<int64_t> Number(const char* sql, std::initializer_list<Value> values = {});
  // Rolls back if `body` fails.
  absl::Status Transact(const std::function<absl::Status()>& body);

 private:
  absl::Status Failure(int code) const;

  const std::string path_;
  sqlite3* database_ = nullptr;
  std::map<const char*, sqlite3_stmt*> statements_;
};

}  // namespace scenecast::store
