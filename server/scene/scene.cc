#include "server/scene/scene.h"

#include <cmath>

#include <absl/cleanup/cleanup.h>

#include "server/base/telemetry/log.h"
#include "server/base/time/wall_time.h"
#include "server/model/field_rules.h"
#include "server/persistence/stored_change.h"
#include "server/scene/past_scene.h"
#include "server/transaction/eviction.h"
#include "server/transaction/live_state.h"
#include "server/transaction/precondition.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::scene {

Scene::Scene(std::string name, double expire_after_seconds, Services services)
    : name_(std::move(name)),
      expire_after_seconds_(expire_after_seconds),
      services_(std::move(services)) {}

absl::Status Scene::Load(SceneState state) {
  for (const auto& [token, connection] : state.extras.connections)
    connections_.Restore(token, connection);
  for (const auto& [id, link] : state.extras.links) links_.Set(id, link);
  for (const std::string& digest : state.extras.uploads) assets_.AddStored(digest);
  for (const std::string& digest : AssetsOf(state.extras.simulation)) assets_.AddStored(digest);
  for (const std::string& digest : DigestsOf(state.records)) assets_.AddUsed(digest);
  for (Checkpoint& checkpoint : state.checkpoints) {
    for (const std::string& digest : DigestsOf(checkpoint.records)) assets_.Add(digest);
    if (const auto& live = checkpoint.live_state) {
      for (const std::string& digest : AssetsOf(live->simulation())) assets_.AddStored(digest);
    }
    checkpoints_.Restore(std::move(checkpoint));
  }
  RETURN_IF_ERROR(state_.Load(state.head, state.records, state.extras.simulation, nullptr));
  history_.NoteLoaded(position().revision);
  return absl::OkStatus();
}

v1::SceneInfo Scene::Info() const {
  v1::SceneInfo info;
  info.set_name(name_);
  info.set_expire_after_seconds(expire_after_seconds_);
  info.set_durable(persistence_.durable());
  published().Describe(info);
  return info;
}

absl::StatusOr<v1::ConnectResponse> Scene::Connect(const v1::ConnectRequest& request,
                                                   const std::string& author, const Limits& quota) {
  ASSIGN_OR_RETURN(const std::string token,
                   connections_.Open(request.author(), author, request.client_key(), &quota));
  ASSIGN_OR_RETURN(const std::shared_ptr<Connection> connection, connections_.Find(token));
  if (persistence_.durable()) {
    // A token that a restart forgot would leave its first commit in doubt.
    const std::lock_guard lock(state_.mutex);
    if (absl::Status saved = persistence_.SaveConnection(token, *connection); !saved.ok()) {
      connections_.Close(token);
      return saved;
    }
  }
  v1::ConnectResponse response;
  response.set_token(token);
  response.set_idle_seconds(services_.limits.connection_idle_seconds);
  response.set_client(connection->client());
  return response;
}

void Scene::Disconnect(const std::string& token) {
  if (!connections_.Close(token)) return;
  const std::lock_guard lock(state_.mutex);
  persistence_.NoteClosedConnection(token);
  ForgetEndedClients();
}

void Scene::ForgetEndedClients() {
  const Instant now = services_.now();
  history_.undo().Trim(now, [this](uint64_t client) { return connections_.IsLive(client); });
  const v1::CommitRequest eviction = Eviction(state_.head, state_.index, connections_, now);
  if (eviction.operations().empty()) return;
  const absl::Status evicted = commits_.CommitLocked(eviction);
  if (evicted.ok() || !status().ok() || !persistence_.writable().ok()) return;
  telemetry::Log(telemetry::Level::kWarning, "cannot delete the nodes of a client that ended",
                 {{"scene", name_}, {"error", std::string(evicted.message())}});
}

absl::Status Scene::NoteUpload(const std::string& digest) {
  if (assets_.Has(digest)) return absl::OkStatus();
  const std::lock_guard lock(state_.mutex);
  RETURN_IF_ERROR(status());
  RETURN_IF_ERROR(persistence_.SaveUpload(digest));
  assets_.Add(digest);
  state_.Republish({&digest, 1});
  return absl::OkStatus();
}

absl::StatusOr<v1::Link> Scene::CreateLink(const std::string& author, double seconds) {
  const auto whole = static_cast<int64_t>(std::ceil(seconds));
  RETURN_IF_ERROR(
      CheckLimit(services_.limits, &Limits::max_link_seconds, whole, "seconds of a link"));
  v1::Link link;
  link.set_id(wire::RandomHex(8));
  link.set_author(author);
  // Rounded up, since a token has whole seconds.
  link.mutable_expires()->set_seconds(WallTime().seconds() + 1 + whole);
  const std::lock_guard lock(state_.mutex);
  RETURN_IF_ERROR(
      CheckLimit(services_.limits, &Limits::max_links, links_.All().size() + 1, "links"));
  RETURN_IF_ERROR(SetLink(link.id(), link));
  return link;
}

absl::Status Scene::RevokeLink(const std::string& id) {
  const std::lock_guard lock(state_.mutex);
  if (links_.All().contains(id)) return SetLink(id, {});
  // The text is not repeated, as it could be the link's secret.
  return wire::FieldError(v1::REASON_LINK_NOT_FOUND, "id",
                          "is not the ID of a link to the scene that still works");
}

absl::Status Scene::SetLink(const std::string& id, const v1::Link& link) {
  RETURN_IF_ERROR(status());
  RETURN_IF_ERROR(persistence_.SaveLink(id, link));
  links_.Set(id, link);
  return absl::OkStatus();
}

Answer Scene::Commit(const v1::CommitRequest& request, const CommitGuard& guard) {
  if (request.more() || request.failed_sequence() != 0) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, request.more() ? "more" : "failed_sequence",
                            "is set; it is only for CommitStream");
  }
  uint64_t failed_sequence = 0;
  return std::move(commits_.Commit({&request, 1}, guard, failed_sequence).front());
}

absl::StatusOr<Checkpoint> Scene::ContentToRestore(const v1::RestoreRevision& restore) {
  if (!restore.has_moment()) return Required("moment");
  return ContentAt(*this, restore.moment(), restore.live());
}

std::function<Delta()> Scene::Follow() {
  // The pair's second member goes first.
  return
      [held = std::pair(shared_from_this(), state_.published.Follow())] { return held.second(); };
}

Subscription Scene::Observe(Observers::Observer on_change) {
  Subscription changes = state_.published.observers().Add(std::move(on_change));
  state_.published.CountView(1);
  return {nullptr, [self = shared_from_this(), changes = std::move(changes)](void*) mutable {
            changes = nullptr;
            self->state_.published.CountView(-1);
          }};
}

void Scene::Sweep() {
  if (sweeping_.exchange(true)) return;
  const absl::Cleanup done = [this] { sweeping_ = false; };
  const std::vector<std::string> expired = connections_.Expire();
  std::vector<RevisionRef> dropped;
  std::unique_lock lock(state_.mutex);
  persistence_.Recover();
  if (!status().ok() || !persistence_.writable().ok()) return;
  for (const std::string& token : expired) persistence_.NoteClosedConnection(token);
  ForgetEndedClients();
  dropped = history_.Trim(services_.now());
  assets_.DropExpired();
  persistence_.SavePeriodically(lock);
}

bool Scene::Expired() const {
  return expire_after_seconds_ > 0 && published().IdleFor(expire_after_seconds_);
}

absl::Status Scene::Close(const absl::Status& reason) {
  const std::shared_ptr<void> interruption = commits_.Interrupt(reason);
  const std::lock_guard lock(state_.mutex);
  RETURN_IF_ERROR(status());
  state_.published.Close(reason);
  return persistence_.SaveLast();
}

absl::Status Scene::Delete(const absl::Status& reason,
                           const std::optional<Position>& unchanged_since) {
  const std::shared_ptr<void> interruption =
      unchanged_since ? nullptr
                      : commits_.Interrupt(absl::UnavailableError("the scene is being deleted"));
  const std::lock_guard lock(state_.mutex);
  RETURN_IF_ERROR(status());
  if (const Position now = position(); unchanged_since)
    RETURN_IF_ERROR(
        CheckUnchanged("the scene", now.revision, *unchanged_since, {now.epoch, now.revision}));
  RETURN_IF_ERROR(persistence_.Delete());
  state_.published.Close(reason);
  return absl::OkStatus();
}

}  // namespace scenecast::scene
