#include "server/store/sqlite.h"

#include <sqlite3.h>

#include "server/store/disk.h"
#include "wire/status/errors.h"

namespace scenecast::store {

int64_t Sqlite::Row::Number(int column) const { return sqlite3_column_int64(statement, column); }

std::string Sqlite::Row::Bytes(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
  return bytes == nullptr ? "" : std::string(bytes, sqlite3_column_bytes(statement, column));
}

Sqlite::~Sqlite() {
  for (const auto& entry : statements_) sqlite3_finalize(entry.second);
  sqlite3_close(database_);
}

absl::Status Sqlite::Failure(int code) const {
  const std::string cause = sqlite3_errmsg(database_);
  // A plain error is a table or a column that is missing.
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
    return Damaged(path_, cause);
  return wire::Error(v1::REASON_STORAGE_FAILED, fmt::format("cannot use {}: {}", path_, cause));
}

absl::Status Sqlite::Open() {
  const int code =
      sqlite3_open_v2(path_.c_str(), &database_,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  return code == SQLITE_OK ? absl::OkStatus() : Failure(code);
}

void Sqlite::KeepLogOnClose(bool keep) {
  sqlite3_db_config(database_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep ? 1 : 0, nullptr);
}

absl::Status Sqlite::Run(const char* sql, std::initializer_list<Value> values,
                         const std::function<absl::Status(const Row&)>& take) {
  sqlite3_stmt*& statement = statements_[sql];
  int code = statement != nullptr ? SQLITE_OK
                                  : sqlite3_prepare_v2(database_, sql, -1, &statement, nullptr);
  int index = 0;
  for (const Value& value : values) {
    if (code != SQLITE_OK) break;
    const auto* bytes = std::get_if<std::string_view>(&value);
    code = bytes == nullptr ? sqlite3_bind_int64(statement, ++index, std::get<int64_t>(value))
                            : sqlite3_bind_blob64(statement, ++index, bytes->data(), bytes->size(),
                                                  SQLITE_STATIC);
  }
  absl::Status status;
  while ((code == SQLITE_OK || code == SQLITE_ROW) && status.ok()) {
    code = sqlite3_step(statement);
    if (code == SQLITE_ROW && take) status = take({statement});
  }
  if (status.ok() && code != SQLITE_DONE) status = Failure(code);
  sqlite3_reset(statement);
  return status;
}

absl::StatusOr<int64_t> Sqlite::Number(const char* sql, std::initializer_list<Value> values) {
  int64_t number = 0;
  RETURN_IF_ERROR(Run(sql, values, [&](const Row& row) {
    number = row.Number(0);
    return absl::OkStatus();
  }));
  return number;
}

absl::Status Sqlite::Transact(const std::function<absl::Status()>& body) {
  absl::Status status = Run("BEGIN IMMEDIATE");
  if (status.ok()) status = body();
  if (status.ok()) status = Run("COMMIT");
  if (sqlite3_get_autocommit(database_) == 0) Run("ROLLBACK").IgnoreError();
  return status;
}

}  // namespace scenecast::store
