#include "server/transaction/connections.h"

#include "scenecast/v1/presence.pb.h"
#include "scenecast/v1/stored.pb.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

absl::Status UnknownConnection() {
  return wire::FieldError(
      v1::REASON_UNKNOWN_CONNECTION, "token",
      "has expired or was not issued for this scene; call Connect for a new one");
}

}  // namespace

void WriteResult(uint64_t sequence, const Answer& answer, v1::CommitResult& result) {
  result.set_sequence(sequence);
  if (answer.ok()) {
    *result.mutable_committed() = *answer;
  } else {
    *result.mutable_error() = wire::ToError(answer.status());
  }
}

Connection::Connection(const v1::StoredConnection& stored, uint64_t capacity)
    : client_(stored.client()),
      name_(stored.name()),
      author_(stored.author()),
      capacity_(capacity),
      forgotten_(stored.forgotten()) {
  for (const v1::CommitResult& result : stored.answers())
    Remember(result.sequence(),
             result.has_error() ? Answer(wire::FromError(result.error())) : result.committed());
}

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
    forgotten_ = std::max(forgotten_, answers_.begin()->first);
    answers_.erase(answers_.begin());
  }
}

void Connection::WriteTo(v1::StoredConnection& stored) const {
  stored.set_client(client_);
  stored.set_name(name_);
  stored.set_author(author_);
  const std::lock_guard lock(mutex_);
  stored.set_forgotten(forgotten_);
  for (const auto& [sequence, answer] : answers_)
    WriteResult(sequence, answer, *stored.add_answers());
}

absl::StatusOr<std::string> Connections::Open(const std::string& name, const std::string& author,
                                              const std::string& key, const Limits* quota) {
  if (name.size() > 256) {
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "author",
                            fmt::format("has {} bytes; it must have at most 256", name.size()));
  }
  std::string token = wire::RandomHex(16);
  v1::StoredConnection stored;
  stored.set_name(name.empty() ? author : name);
  stored.set_author(author.empty() ? name : author);
  const std::string digest =
      wire::DigestOf(wire::DigestOf(stored.author()) + (key.empty() ? token : key));
  stored.set_client(std::max<uint64_t>(1, std::stoull(digest.substr(0, 16), nullptr, 16)));
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_connections, entries_.size() + 1,
                             "connections to the scene"));
  if (quota != nullptr && !author.empty()) {
    uint64_t held = 1;
    for (const auto& entry : clients_)
      held += entry.second.author == author ? entry.second.tokens.size() : 0;
    RETURN_IF_ERROR(CheckLimit(*quota, &Limits::max_client_connections, held,
                               "connections to the scene under this token"));
  }
  Add(token, stored);
  return token;
}

void Connections::Restore(const std::string& token, const v1::StoredConnection& stored) {
  const std::lock_guard lock(mutex_);
  if (!stored.closed() && stored.client() != 0) Add(token, stored);
}

void Connections::Add(const std::string& token, const v1::StoredConnection& stored) {
  entries_.Add(token, std::make_shared<Connection>(stored, limits_.remembered_commits));
  clients_.try_emplace(stored.client(), Client{stored.name(), stored.author()})
      .first->second.tokens.insert(token);
  RosterChanged();
}

bool Connections::Close(const std::string& token) {
  const std::lock_guard lock(mutex_);
  const std::shared_ptr<Connection> connection = entries_.Find(token);
  if (connection == nullptr) return false;
  entries_.Erase(token);
  std::set<std::string>& tokens = clients_.at(connection->client()).tokens;
  tokens.erase(token);
  if (tokens.empty()) clients_.erase(connection->client());
  RosterChanged();
  return true;
}

std::vector<std::string> Connections::Expire() {
  const std::lock_guard lock(mutex_);
  entries_.Expire();
  std::vector<std::string> expired;
  const Instant oldest = now_() - std::chrono::seconds(limits_.presence_grace_seconds);
  for (auto& entry : clients_) {
    Client& client = entry.second;
    std::erase_if(client.tokens, [&](const std::string& token) {
      if (!entries_.Has(token)) expired.push_back(token);
      return !entries_.Has(token);
    });
    if (client.absent_since && *client.absent_since < oldest && !std::exchange(client.lapsed, true))
      RosterChanged();
  }
  if (std::erase_if(clients_, [](const auto& entry) { return entry.second.tokens.empty(); }) > 0)
    RosterChanged();
  return expired;
}

absl::StatusOr<std::shared_ptr<Connection>> Connections::Find(const std::string& token) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Connection> connection = entries_.Find(token);
  if (connection == nullptr) return UnknownConnection();
  Client& client = clients_.at(connection->client());
  if (client.absent_since) client.absent_since = now_();
  if (std::exchange(client.lapsed, false)) RosterChanged();
  return connection;
}

absl::Status Connections::KeepAlive(const std::string& token) {
  const std::lock_guard lock(mutex_);
  return entries_.Find(token) != nullptr ? absl::OkStatus() : UnknownConnection();
}

void Connections::WriteTo(StoredConnections& stored) const {
  const std::lock_guard lock(mutex_);
  entries_.ForEach([&](const std::string& token, const Connection& connection) {
    connection.WriteTo(stored[token]);
  });
}

bool Connections::IsLive(uint64_t client) const {
  const std::lock_guard lock(mutex_);
  const auto found = clients_.find(client);
  return found != clients_.end() && !found->second.lapsed;
}

std::string Connections::Describe(uint64_t client) const {
  const std::lock_guard lock(mutex_);
  const auto found = clients_.find(client);
  return found == clients_.end() || found->second.name.empty() ? "another client"
                                                               : wire::Quoted(found->second.name);
}

template <typename Change>
void Connections::Update(uint64_t client, const Change& change) {
  const std::lock_guard lock(mutex_);
  if (const auto found = clients_.find(client); found != clients_.end()) change(found->second);
  RosterChanged();
}

void Connections::Attend(uint64_t client) {
  Update(client, [](Client& found) {
    ++found.attending;
    found.absent_since.reset();
    found.lapsed = false;
  });
}

void Connections::Leave(uint64_t client, bool meant) {
  Update(client, [&](Client& found) {
    // It may have ended and come back meanwhile.
    if (found.attending == 0 || --found.attending > 0) return;
    if (meant) {
      found.camera = nullptr;
      found.awareness = nullptr;
    } else {
      found.absent_since = now_();
    }
  });
}

void Connections::SetCamera(uint64_t client, std::shared_ptr<const v1::FreeCamera> camera) {
  Update(client, [&](Client& found) { found.camera = std::move(camera); });
}

void Connections::SetAwareness(uint64_t client, std::shared_ptr<const v1::Awareness> awareness) {
  Update(client, [&](Client& found) { found.awareness = std::move(awareness); });
}

void Connections::RosterChanged() {
  ++roster_version_;
  roster_changed_.notify_all();
}

uint64_t Connections::AwaitRoster(uint64_t known, Seconds wait, v1::Roster& roster) const {
  std::unique_lock lock(mutex_);
  if (!roster_changed_.wait_for(lock, wait, [&] { return roster_version_ != known; })) return known;
  roster.Clear();
  for (const auto& [id, client] : clients_) {
    if (client.lapsed) continue;
    v1::Member& member = *roster.add_members();
    member.set_client(id);
    member.set_name(client.name);
    member.set_author(client.author);
    member.set_attending(client.attending > 0 || client.absent_since.has_value());
    if (client.camera != nullptr) *member.mutable_camera() = *client.camera;
    if (client.awareness != nullptr) *member.mutable_awareness() = *client.awareness;
  }
  return roster_version_;
}

}  // namespace scenecast::scene
