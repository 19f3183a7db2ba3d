#include "server/scene/scene.h"

#include "server/scene/durable/journal.h"
#include "server/scene/settings.h"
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

Scene::~Scene() = default;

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
  info.set_durable(journal_ != nullptr);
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

Totals Scene::totals() const {
  const std::lock_guard lock(state_mutex_);
  return totals_;
}

absl::StatusOr<std::pair<Position, Lineage>> Scene::LineageOf(const std::string& field,
                                                              const std::string& id) const {
  const Key key{Kind::kNode, id};
  RETURN_IF_ERROR(lookup().Require(field, key).status());
  const std::lock_guard lock(state_mutex_);
  if (!records_.contains(key)) return Missing(field, key, "");
  return std::pair(PositionLocked(), Lineage(ShownLocked(), id));
}

Finder Scene::ShownLocked() const {
  return [this](const Key& key) {
    const auto found = records_.find(key);
    return found == records_.end() ? nullptr : body_view_->Shown(key, found->second);
  };
}

Delta Scene::SnapshotLocked() const {
  return {PositionLocked(), true, {records_.begin(), records_.end()}};
}

Delta Scene::Snapshot() const {
  const std::lock_guard lock(state_mutex_);
  return SnapshotLocked();
}

std::optional<std::vector<RevisionRef>> Scene::RevisionsAfter(uint64_t revision, size_t most,
                                                              Seconds wait) const {
  std::unique_lock lock(state_mutex_);
  state_changed_.wait_for(lock, wait, [&] { return revision_ != revision || !closed_.ok(); });
  return recent_.After(revision, revision_, most);
}

bool Scene::HasAsset(const std::string& digest) const {
  const std::lock_guard lock(state_mutex_);
  return assets_.contains(digest);
}

std::optional<ReplacedAsset> Scene::OldestReplacedAsset() const {
  std::vector<RevisionRef> revisions = undo_.Kept();
  std::unique_lock lock(state_mutex_);
  revisions.insert(revisions.end(), recent_.all().begin(), recent_.all().end());
  lock.unlock();
  // Most scenes have replaced none, and need no snapshot.
  return OldestReplaced(revisions, {}) ? OldestReplaced(revisions, Snapshot().changes)
                                       : std::nullopt;
}

void Scene::ForgetAsset(const std::string& digest) {
  undo_.Forget(digest);
  std::unique_lock lock(state_mutex_);
  const std::deque<RevisionRef> recent = recent_.all();
  lock.unlock();
  const auto last = std::find_if(recent.rbegin(), recent.rend(), [&](const RevisionRef& revision) {
    return HoldsAsset(*revision, digest);
  });
  if (last == recent.rend()) return;
  lock.lock();
  recent_.DropUpTo((*last)->number());
  lock.unlock();
}

SceneClock Scene::ClockAfter(std::span<const double> steps) const {
  const std::lock_guard lock(state_mutex_);
  SceneClock stepped = clock_;
  stepped.SetRunning(false, services_.now());
  for (const double seconds : steps) stepped.Step(seconds);
  return stepped;
}

void Scene::UpdateClockLocked() {
  const bool manual = records_.at(Key{})->core<Settings>().manual_clock;
  clock_.SetRunning(!manual && !stepping_ && observer_count_ > 0 && original_ == nullptr,
                    services_.now());
}

void Scene::Notify(const absl::StatusOr<Position>& event) {
  const std::lock_guard lock(observers_mutex_);
  for (const Observer& observer : observers_) observer(event);
}

absl::Status Scene::CheckEpoch(const Position& position) const {
  if (position.epoch == 0 || position.epoch == epoch_) return absl::OkStatus();
  return wire::FieldError(
      v1::REASON_EPOCH_CHANGED, "min_position.epoch",
      fmt::format("is {}, but the scene was recreated or lost volatile commits, and is in epoch {}",
                  position.epoch, epoch_));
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
  Follower taken = std::exchange(follower, {.everything = false, .bodies = body_view_});
  Delta delta = taken.everything ? SnapshotLocked() : Delta{.position = PositionLocked()};
  const Finder shown = ShownLocked();
  trails_.CatchUp(shown, delta.position.tick);
  delta.trails = trails_.paths();
  delta.particles = particle_view_;
  for (auto& [key, record] : delta.changes) record = body_view_->Shown(key, record);
  if (taken.everything) return delta;
  body_view_->CompareWith(
      *taken.bodies, [&](const std::string& id, const BodyState* before, const BodyState* after) {
        if (before == nullptr || after == nullptr || before->pose != after->pose)
          taken.changed.insert({Kind::kNode, id});
      });
  for (const Key& key : taken.changed) delta.changes.emplace_back(key, shown(key));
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

void Scene::SetClosed(const absl::Status& reason) {
  {
    const std::lock_guard lock(state_mutex_);
    closed_.Update(reason);
  }
  state_changed_.notify_all();
  Notify(reason);
}

absl::Status Scene::status() const {
  const std::lock_guard lock(state_mutex_);
  return closed_;
}

void Scene::Touch() {
  const std::lock_guard lock(state_mutex_);
  last_used_ = services_.now();
}

Instant Scene::last_used() const {
  const std::lock_guard lock(state_mutex_);
  return last_used_;
}

bool Scene::Expired() const {
  const std::lock_guard lock(state_mutex_);
  return expire_after_seconds_ > 0 && observer_count_ == 0 && !stepping_ &&
         services_.now() > After(last_used_, expire_after_seconds_);
}

}  // namespace scenecast::scene
