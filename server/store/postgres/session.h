// One connection to PostgreSQL.
#pragma once

#include <functional>
#include <memory>
#include <variant>
#include <vector>

#include "server/base/time/time_source.h"
#include "server/store/postgres/url.h"

struct pg_conn;
struct pg_result;

namespace scenecast::store {

class SqlRow {
 public:
  SqlRow(const pg_result* result, int row) : result_(result), row_(row) {}

  // Of an integer or a boolean. A null is 0, or empty.
  int64_t Number(int column) const;
  std::string Bytes(int column) const;

 private:
  const pg_result* const result_;
  const int row_;
};

// A bytea, which is not copied.
struct SqlBytes {
  std::string_view bytes;
};

struct Statement {
  const char* sql;
  std::vector<std::variant<int64_t, std::string, SqlBytes>> values{};
  // It gets each row. Its failure is that of the call, but undoes nothing.
  std::function<absl::Status(const SqlRow&)> take{};
};

// Statements that succeed or fail together. They cost one round trip.
using Batch = std::vector<Statement>;

// For the first statement of a batch that need not wait for the disk.
Statement WithoutFlush();

// Use it from one thread at a time.
class Session {
 public:
  // `patience` is how long the server may be silent. It sees the connection under `name`.
  static absl::StatusOr<std::unique_ptr<Session>> Open(const DatabaseUrl& url,
                                                       const std::string& name, Seconds patience);
  Session(pg_conn* connection, std::string label, Seconds patience);
  Session(const Session&) = delete;
  ~Session();

  // The errors are those of Store, and ALREADY_EXISTS for a key that is taken.
  absl::Status Run(const Batch& batch);
  // False once it has broken, or the server has hung up. After a failure that leaves it sound,
  // nothing was written.
  bool sound();

 private:
  absl::Status Send(const Statement& statement);
  absl::Status Flush();
  absl::Status Await(int16_t events);
  // Null at the end of a statement's.
  absl::StatusOr<std::shared_ptr<pg_result>> NextResult();
  absl::Status Receive(const Batch& batch);
  absl::Status FailureOf(const pg_result& result) const;
  absl::Status Break(const std::string& cause);

  pg_conn* const connection_;
  const std::string label_;
  const Seconds patience_;
  bool broken_ = false;
};

}  // namespace scenecast::store
