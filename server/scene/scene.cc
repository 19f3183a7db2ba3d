#include "server/scene/scene.h"

#include <google/protobuf/util/time_util.h>

#include "server/scene/particles/particle_plan.h"
#include "server/scene/precondition.h"
#include "server/scene/settings.h"
#include "server/scene/transaction.h"
#include "wire/errors.h"

namespace scenecast::scene {
namespace {

uint64_t NewEpoch() { return std::max<uint64_t>(1, std::stoull(wire::RandomHex(8), nullptr, 16)); }

}  // namespace

Scene::Scene(std::string name, double expire_after_seconds, Services services)
    : name_(std::move(name)),
      expire_after_seconds_(expire_after_seconds),
      services_(std::move(services)),
      epoch_(NewEpoch()),
      connections_(services_.limits, services_.now),
      last_used_(services_.now()) {
  records_[Key{}] = std::make_shared<const Record>(DefaultSettings(0));
}

Position Scene::PositionLocked() const {
  return {epoch_, revision_, clock_.TickAt(services_.now())};
}

Position Scene::position() const {
  const std::lock_guard lock(state_mutex_);
  return PositionLocked();
}

v1::SceneInfo Scene::Info() const {
  v1::SceneInfo info;
  info.set_name(name_);
  info.set_expire_after_seconds(expire_after_seconds_);
  const std::lock_guard lock(state_mutex_);
  *info.mutable_position() = ToProto(PositionLocked());
  const bool manual = records_.at(Key{})->core<Settings>().manual_clock;
  info.set_clock(manual ? v1::CLOCK_MODE_MANUAL : v1::CLOCK_MODE_REALTIME);
  info.set_nodes(totals_.nodes);
  info.set_materials(totals_.materials);
  info.set_triangles(totals_.triangles);
  info.set_open_views(observer_count_);
  info.set_last_author(last_edit_.author());
  if (last_edit_.has_time()) *info.mutable_last_edit_time() = last_edit_.time();
  return info;
}

Lookup Scene::lookup() const {
  return {[this](const Key& key) {
            const std::lock_guard lock(state_mutex_);
            const auto found = records_.find(key);
            return found == records_.end() ? nullptr : found->second;
          },
          [this] {
            std::vector<Key> keys;
            for (auto& entry : Snapshot().changes) keys.push_back(std::move(entry.first));
            return keys;
          }};
}

Delta Scene::SnapshotLocked() const {
  return {PositionLocked(), true, {records_.begin(), records_.end()}};
}

Delta Scene::Snapshot() const {
  const std::lock_guard lock(state_mutex_);
  return SnapshotLocked();
}

Answer Scene::Commit(const v1::CommitRequest& request, const Check& check) {
  ASSIGN_OR_RETURN(const std::shared_ptr<Connection> connection,
                   connections_.Find(request.token()));
  const std::shared_ptr<void> pin = connection->Pin(request.sequence());
  if (std::optional<Answer> first = connection->Recall(request.sequence()))
    return *std::move(first);
  const absl::StatusOr<PreparedCommit> prepared =
      PrepareCommit(request, services_.limits, services_.assets);

  const std::lock_guard lock(commit_mutex_);
  // A retry can overtake its original while that is being prepared.
  if (std::optional<Answer> first = connection->Recall(request.sequence()))
    return *std::move(first);
  Answer answer = prepared.ok() ? Apply(request, connection->author(), check) : prepared.status();
  if (answer.ok())
    answer->mutable_warnings()->Add(prepared->warnings.begin(), prepared->warnings.end());
  connection->Remember(request.sequence(), answer);
  return answer;
}

Answer Scene::Apply(const v1::CommitRequest& request, const std::string& author,
                    const Check& check) {
  RETURN_IF_ERROR(closed_);
  for (int i = 0; i < request.preconditions_size(); ++i) {
    const absl::Status status =
        CheckPrecondition(request.preconditions(i), records_, {epoch_, revision_});
    if (!status.ok()) return wire::InField(fmt::format("preconditions[{}]", i), status);
  }
  const uint64_t tick = position().tick;
  Transaction transaction(records_, ledger_, services_.limits, services_.assets,
                          {epoch_, revision_ + 1, tick});
  RETURN_IF_ERROR(transaction.Apply(request));
  if (check) RETURN_IF_ERROR(check(transaction.lookup()));

  ASSIGN_OR_RETURN(const ParticlePlan plan, PlanParticles(request, transaction, particles_,
                                                          services_.limits, TicksOf(transaction)));

  // Nothing fails from here on. A clock that the commit makes manual stops now, so that the ticks
  // which are simulated are those which it then steps.
  if (!transaction.steps().empty()) {
    const std::lock_guard lock(state_mutex_);
    clock_.SetRunning(false, services_.now());
    stepping_ = true;
  }
  const uint64_t start = position().tick;
  const uint64_t end = start + TicksOf(transaction);
  particles_.Apply(plan, transaction.lookup(), start);
  for (uint64_t next = start + 1; next <= end && particles_.active(); ++next) particles_.Step(next);

  v1::CommitResponse response;
  response.set_author(author);
  *response.mutable_time() = google::protobuf::util::TimeUtil::GetCurrentTime();
  Publish(transaction, response);
  response.mutable_warnings()->Assign(transaction.advice().begin(), transaction.advice().end());
  response.mutable_warnings()->Add(plan.warnings.begin(), plan.warnings.end());
  particles_.PublishEvents(PositionOf(response.position()));
  if (!request.operations().empty()) Notify(PositionOf(response.position()));
  return response;
}

uint64_t Scene::TicksOf(const Transaction& transaction) const {
  if (transaction.steps().empty()) return 0;
  const std::lock_guard lock(state_mutex_);
  const Instant now = services_.now();
  SceneClock stepped = clock_;
  stepped.SetRunning(false, now);
  for (const double seconds : transaction.steps()) stepped.Step(seconds);
  return stepped.TickAt(now) - clock_.TickAt(now);
}

void Scene::Publish(Transaction& transaction, v1::CommitResponse& response) {
  // It also holds the old records, so that they are freed after the lock.
  const Transaction::StagedTable staged = transaction.Accept();
  std::shared_ptr<const ParticleView> view = particles_.View();
  const std::lock_guard lock(state_mutex_);
  std::swap(particle_view_, view);
  trails_.CatchUp(records_, PositionLocked().tick);
  for (const auto& [key, change] : staged) {
    if (change.after == nullptr) {
      records_.erase(key);
    } else {
      records_[key] = change.after;
    }
  }
  for (const auto& entry : staged) trails_.NoteChange(records_, entry.first, revision_ + 1);
  for (Follower& follower : followers_) {
    // The keys of deleted records would pile up for a follower that has stopped taking.
    if (follower.changed.size() > 2 * records_.size() + 1024) follower = {};
    if (follower.everything) continue;
    for (const auto& entry : staged) follower.changed.insert(entry.first);
  }
  totals_ = ledger_.totals();
  for (const double seconds : transaction.steps()) clock_.Step(seconds);
  stepping_ = false;
  UpdateClockLocked();
  clock_.SetHeld(particles_.active(), services_.now());
  if (transaction.edits()) {
    ++revision_;
    last_edit_ = response;
  }
  last_used_ = services_.now();
  *response.mutable_position() = ToProto(PositionLocked());
  state_changed_.notify_all();
}

void Scene::UpdateClockLocked() {
  const bool manual = records_.at(Key{})->core<Settings>().manual_clock;
  clock_.SetRunning(!manual && !stepping_ && observer_count_ > 0, services_.now());
}

void Scene::Notify(const absl::StatusOr<Position>& event) {
  const std::lock_guard lock(observers_mutex_);
  for (const Observer& observer : observers_) observer(event);
}

absl::Status Scene::CheckEpoch(const Position& position) const {
  if (position.epoch == 0 || position.epoch == epoch_) return absl::OkStatus();
  return wire::FieldError(
      v1::REASON_EPOCH_CHANGED, "min_position.epoch",
      fmt::format("is {}, but the scene was recreated and is in epoch {}", position.epoch, epoch_));
}

absl::Status Scene::WaitFor(const Position& position, const std::function<bool()>& give_up) const {
  RETURN_IF_ERROR(CheckEpoch(position));
  std::unique_lock lock(state_mutex_);
  while (closed_.ok() && !PositionLocked().Includes(position)) {
    if (give_up()) {
      return wire::FieldError(
          v1::REASON_POSITION_NOT_REACHED, "min_position",
          fmt::format(
              "is revision {} and tick {}, but the scene got only to revision {} and tick {}",
              position.revision, position.tick, revision_, PositionLocked().tick));
    }
    // Nothing signals a realtime tick or a cancelled call.
    state_changed_.wait_for(lock, Seconds(1.0 / kTicksPerSecond));
  }
  return closed_;
}

std::function<Delta()> Scene::Follow() {
  const std::lock_guard lock(state_mutex_);
  const auto entry = followers_.emplace(followers_.end());
  const std::shared_ptr<Follower> follower(&*entry, [self = shared_from_this(), entry](Follower*) {
    const std::lock_guard lock(self->state_mutex_);
    self->followers_.erase(entry);
  });
  return [this, follower] { return Take(*follower); };
}

Delta Scene::Take(Follower& follower) {
  const std::lock_guard lock(state_mutex_);
  const Follower taken = std::exchange(follower, {.everything = false});
  Delta delta = taken.everything ? SnapshotLocked() : Delta{.position = PositionLocked()};
  trails_.CatchUp(records_, delta.position.tick);
  delta.trails = trails_.paths();
  delta.particles = particle_view_;
  for (const Key& key : taken.changed) {
    const auto found = records_.find(key);
    delta.changes.emplace_back(key, found == records_.end() ? nullptr : found->second);
  }
  return delta;
}

Scene::Subscription Scene::Observe(Observer on_change) {
  const std::scoped_lock lock(observers_mutex_, state_mutex_);
  const auto entry = observers_.insert(observers_.end(), std::move(on_change));
  ++observer_count_;
  UpdateClockLocked();
  return {nullptr, [self = shared_from_this(), entry](void*) {
            const std::scoped_lock lock(self->observers_mutex_, self->state_mutex_);
            self->observers_.erase(entry);
            --self->observer_count_;
            self->UpdateClockLocked();
            self->last_used_ = self->services_.now();
          }};
}

bool Scene::observed() const {
  const std::lock_guard lock(state_mutex_);
  return observer_count_ > 0;
}

absl::Status Scene::Close(const absl::Status& reason,
                          const std::optional<Position>& unchanged_since) {
  const std::lock_guard commit_lock(commit_mutex_);
  RETURN_IF_ERROR(closed_);
  if (unchanged_since) {
    RETURN_IF_ERROR(CheckUnchanged("the scene", revision_, *unchanged_since, {epoch_, revision_}));
  }
  {
    const std::lock_guard lock(state_mutex_);
    closed_ = reason;
  }
  state_changed_.notify_all();
  Notify(reason);
  return absl::OkStatus();
}

absl::Status Scene::status() const {
  const std::lock_guard lock(state_mutex_);
  return closed_;
}

void Scene::Touch() {
  const std::lock_guard lock(state_mutex_);
  last_used_ = services_.now();
}

bool Scene::Expired() const {
  const std::lock_guard lock(state_mutex_);
  return expire_after_seconds_ > 0 && observer_count_ == 0 &&
         services_.now() > After(last_used_, expire_after_seconds_);
}

}  // namespace scenecast::scene
