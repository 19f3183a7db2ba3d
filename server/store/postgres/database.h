// One server's connections to PostgreSQL.
#pragma once

#include <array>
#include <condition_variable>
#include <mutex>

#include "server/base/limits/limits.h"
#include "server/store/postgres/session.h"

namespace scenecast::store {

// Each has connections of its own, so that neither the lease nor a commit waits behind a blob.
enum class Purpose { kLease, kLog, kOther };

// Thread-safe. It connects again by itself.
class Database {
 public:
  // It also prepares the schema.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::string& url,
                                                        const Limits& limits);
  Database(DatabaseUrl url, const Limits& limits);

  // This server's, which no other has had. It is also its connections' application_name.
  const std::string& server() const { return server_; }
  const std::string& secret() const { return secret_; }
  const std::string& label() const { return url_.label; }

  // As Session::Run. While the lease's pool is broken, the others fail at once.
  absl::Status Run(const Batch& batch, Purpose purpose = Purpose::kOther);

 private:
  struct Pool {
    std::vector<std::unique_ptr<Session>> idle;
    size_t busy = 0;
  };

  const DatabaseUrl url_;
  const Limits limits_;
  const std::string server_;
  std::string secret_;

  std::mutex mutex_;
  std::condition_variable returned_;
  std::array<Pool, 3> pools_;
  absl::Status outage_;
};

// As a text[], for digests.
template <typename Digests>
std::string SqlArray(const Digests& digests) {
  std::string array = "{";
  for (const std::string& digest : digests) array += (array.size() > 1 ? "," : "") + digest;
  return array + "}";
}

}  // namespace scenecast::store
