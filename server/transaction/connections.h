// A scene's connection tokens, with the answers that make a retried commit apply once, and the
// clients that they are of.
#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include <absl/status/statusor.h>

#include "scenecast/v1/commit.pb.h"
#include "server/base/concurrency/expiring_table.h"
#include "server/base/limits/limits.h"

namespace scenecast::v1 {
class Awareness;
class FreeCamera;
class Roster;
class StoredConnection;
}  // namespace scenecast::v1

namespace scenecast::scene {

using Answer = absl::StatusOr<v1::CommitResponse>;
// By token.
using StoredConnections = std::map<std::string, v1::StoredConnection>;

void WriteResult(uint64_t sequence, const Answer& answer, v1::CommitResult& result);

// Thread-safe.
class Connection {
 public:
  Connection(const v1::StoredConnection& stored, uint64_t capacity);

  uint64_t client() const { return client_; }
  const std::string& author() const { return author_; }

  // The answer that `sequence` got, or why it may not be tried. Nothing if it is new.
  std::optional<Answer> Recall(uint64_t sequence) const;
  // While the result is held, `sequence` does not become too old, however many overtake it.
  std::shared_ptr<void> Pin(uint64_t sequence);
  void Remember(uint64_t sequence, const Answer& answer);

  void WriteTo(v1::StoredConnection& stored) const;

 private:
  const uint64_t client_;
  const std::string name_;
  const std::string author_;
  const uint64_t capacity_;
  mutable std::mutex mutex_;
  std::map<uint64_t, Answer> answers_;
  std::multiset<uint64_t> pinned_;
  // The highest sequence number whose answer was dropped.
  uint64_t forgotten_ = 0;
};

// Thread-safe.
class Connections {
 public:
  Connections(const Limits& limits, const TimeSource& now)
      : limits_(limits), now_(now), entries_(limits.connection_idle_seconds, now) {}

  // Returns the new token. `author` defaults to `name`, and `key` is as in ConnectRequest.
  absl::StatusOr<std::string> Open(const std::string& name, const std::string& author = "",
                                   const std::string& key = "", const Limits* quota = nullptr);
  void Restore(const std::string& token, const v1::StoredConnection& stored);
  // Whether it was open.
  bool Close(const std::string& token);
  // Returns the tokens that have expired.
  std::vector<std::string> Expire();

  // UNKNOWN_CONNECTION if there is none. A connection does not expire while it is held.
  absl::StatusOr<std::shared_ptr<Connection>> Find(const std::string& token);
  // As Find, but it says nothing of a client whose presence has broken.
  absl::Status KeepAlive(const std::string& token);
  void WriteTo(StoredConnections& stored) const;

  bool IsLive(uint64_t client) const;
  // For an error: its name, in quotes.
  std::string Describe(uint64_t client) const;

  // Call Leave once for each Attend. Unless it `meant` to leave, the client then has its time of
  // grace.
  void Attend(uint64_t client);
  void Leave(uint64_t client, bool meant);
  // Null for none.
  void SetCamera(uint64_t client, std::shared_ptr<const v1::FreeCamera> camera);
  void SetAwareness(uint64_t client, std::shared_ptr<const v1::Awareness> awareness);

  // Waits, up to `wait`, for the roster to be of another version than `known`. If it is, this
  // writes it. Versions count from 1.
  uint64_t AwaitRoster(uint64_t known, Seconds wait, v1::Roster& roster) const;

 private:
  struct Client {
    std::string name;
    std::string author;
    std::set<std::string> tokens{};
    uint32_t attending = 0;
    // When it was last heard of, if its presence has broken.
    std::optional<Instant> absent_since{};
    bool lapsed = false;
    std::shared_ptr<const v1::FreeCamera> camera{};
    std::shared_ptr<const v1::Awareness> awareness{};
  };

  // These need `mutex_`.
  void Add(const std::string& token, const v1::StoredConnection& stored);
  void RosterChanged();

  template <typename Change>
  void Update(uint64_t client, const Change& change);

  const Limits& limits_;
  const TimeSource now_;

  mutable std::mutex mutex_;
  mutable std::condition_variable roster_changed_;
  ExpiringTable<Connection> entries_;
  std::map<uint64_t, Client> clients_;
  uint64_t roster_version_ = 1;
};

}  // namespace scenecast::scene
