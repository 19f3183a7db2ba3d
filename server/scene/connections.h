// A scene's connection tokens, with the answers that make a retried commit apply once.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include <absl/status/statusor.h>

#include "scenecast/v1/commit.pb.h"
#include "server/limits/expiring_table.h"
#include "server/limits/limits.h"

namespace scenecast::scene {

using Answer = absl::StatusOr<v1::CommitResponse>;

// Thread-safe.
class Connection {
 public:
  Connection(std::string author, uint64_t capacity)
      : author_(std::move(author)), capacity_(capacity) {}

  const std::string& author() const { return author_; }

  // The answer that `sequence` got, or why it may not be tried. Nothing if it is new.
  std::optional<Answer> Recall(uint64_t sequence) const;
  // While the result is held, `sequence` does not become too old, however many overtake it.
  std::shared_ptr<void> Pin(uint64_t sequence);
  void Remember(uint64_t sequence, const Answer& answer);

 private:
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
  Connections(const Limits& limits, TimeSource now)
      : limits_(limits), entries_(limits.connection_idle_seconds, std::move(now)) {}

  // Returns the new token.
  absl::StatusOr<std::string> Open(const std::string& author);
  void Close(const std::string& token);

  // UNKNOWN_CONNECTION if there is none. A connection does not expire while it is held.
  absl::StatusOr<std::shared_ptr<Connection>> Find(const std::string& token);

  void Expire();

 private:
  const Limits& limits_;

  std::mutex mutex_;
  ExpiringTable<Connection> entries_;
};

}  // namespace scenecast::scene
