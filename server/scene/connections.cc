#include "server/scene/connections.h"

#include "wire/digest.h"
#include "wire/errors.h"

namespace scenecast::scene {

std::optional<Answer> Connection::Recall(uint64_t sequence) const {
  if (sequence == 0) {
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "sequence", "is 0; it must count from 1");
  }
  const std::lock_guard lock(mutex_);
  if (const auto found = answers_.find(sequence); found != answers_.end()) return found->second;
  if (sequence > forgotten_) return std::nullopt;
  return wire::FieldError(v1::REASON_SEQUENCE_TOO_OLD, "sequence",
                          fmt::format("is {}; it must be above {}, since remembered_commits is {}",
                                      sequence, forgotten_, capacity_));
}

std::shared_ptr<void> Connection::Pin(uint64_t sequence) {
  const std::lock_guard lock(mutex_);
  return {nullptr, [this, entry = pinned_.insert(sequence)](void*) {
            const std::lock_guard lock(mutex_);
            pinned_.erase(entry);
          }};
}

void Connection::Remember(uint64_t sequence, const Answer& answer) {
  const std::lock_guard lock(mutex_);
  answers_.emplace(sequence, answer);
  while (answers_.size() > capacity_ &&
         (pinned_.empty() || answers_.begin()->first < *pinned_.begin())) {
    forgotten_ = answers_.begin()->first;
    answers_.erase(answers_.begin());
  }
}

absl::StatusOr<std::string> Connections::Open(const std::string& author) {
  if (author.size() > 256) {
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "author",
                            fmt::format("has {} bytes; it must have at most 256", author.size()));
  }
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_connections, entries_.size() + 1,
                             "connections to the scene"));
  std::string token = wire::RandomHex(16);
  entries_.Add(token, std::make_shared<Connection>(author, limits_.remembered_commits));
  return token;
}

void Connections::Close(const std::string& token) {
  const std::lock_guard lock(mutex_);
  entries_.Erase(token);
}

absl::StatusOr<std::shared_ptr<Connection>> Connections::Find(const std::string& token) {
  const std::lock_guard lock(mutex_);
  if (auto connection = entries_.Find(token)) return connection;
  return wire::FieldError(
      v1::REASON_UNKNOWN_CONNECTION, "token",
      "has expired or was not issued for this scene; call Connect for a new one");
}

void Connections::Expire() {
  const std::lock_guard lock(mutex_);
  entries_.Expire();
}

}  // namespace scenecast::scene
