#include "server/state/published_state.h"

#include "server/components/settings/settings.h"
#include "server/components/sound/sound.h"
#include "server/sim/glide.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

uint64_t NewEpoch() { return std::max<uint64_t>(1, std::stoull(wire::RandomHex(8), nullptr, 16)); }

}  // namespace

PublishedState::PublishedState(TimeSource now, SimulationSnapshot simulation)
    : now_(std::move(now)),
      epoch_(NewEpoch()),
      simulation_(std::move(simulation)),
      last_used_(now_()) {
  records_[Key{}] = std::make_shared<const Record>(DefaultSettings(0));
}

Position PublishedState::PositionLocked() const {
  return {epoch_, revision_, clock_.TickAt(now_())};
}

Position PublishedState::position() const {
  const std::lock_guard lock(mutex_);
  return PositionLocked();
}

Totals PublishedState::totals() const {
  const std::lock_guard lock(mutex_);
  return totals_;
}

void PublishedState::Describe(v1::SceneInfo& info) const {
  const std::lock_guard lock(mutex_);
  *info.mutable_position() = ToProto(PositionLocked());
  const bool manual = records_.at(Key{})->core<Settings>().manual_clock;
  info.set_clock(manual ? v1::CLOCK_MODE_MANUAL : v1::CLOCK_MODE_REALTIME);
  info.set_nodes(totals_.nodes);
  info.set_materials(totals_.materials);
  info.set_triangles(totals_.triangles);
  info.set_open_views(views_);
  info.set_last_author(last_edit_.author());
  if (last_edit_.has_time()) *info.mutable_last_edit_time() = last_edit_.time();
}

Lookup PublishedState::lookup() const {
  return {[this](const Key& key) {
            const std::lock_guard lock(mutex_);
            const auto found = records_.find(key);
            return found == records_.end() ? nullptr : found->second;
          },
          [this] {
            std::vector<Key> keys;
            for (auto& entry : Snapshot().changes) keys.push_back(std::move(entry.first));
            return keys;
          }};
}

Delta PublishedState::SnapshotLocked() const {
  return {PositionLocked(), true, {records_.begin(), records_.end()}};
}

Delta PublishedState::Snapshot() const {
  const std::lock_guard lock(mutex_);
  return SnapshotLocked();
}

bool PublishedState::HasLiveState() const {
  const std::lock_guard lock(mutex_);
  const uint64_t tick = PositionLocked().tick;
  return simulation_.HasLiveState(tick) || std::ranges::any_of(records_, [&](const auto& entry) {
           const Record& record = *entry.second;
           return (record.playback != nullptr && tick > 0) ||
                  (record.glide != nullptr && record.glide->MovesAfter(static_cast<double>(tick)));
         });
}

RecordRef PublishedState::Shown(const Key& key) const {
  const auto found = records_.find(key);
  return found == records_.end() ? nullptr : simulation_.Shown(key, found->second);
}

absl::StatusOr<PublishedState::Nodes> PublishedState::ReadNodes(
    const std::string& field, std::span<const std::string> ids) const {
  std::unique_lock lock(mutex_);
  Nodes nodes{PositionLocked(), {}, simulation_};
  for (const std::string& id : ids) {
    if (const Key key{Kind::kNode, id}; !records_.contains(key)) {
      lock.unlock();
      RETURN_IF_ERROR(lookup().Require(field, key).status());
      return Missing(field, key, "");
    }
    nodes.chains.emplace_back([this](const Key& key) { return Shown(key); }, id);
  }
  return nodes;
}

PublishedState::Audible PublishedState::ReadAudible() const {
  const std::lock_guard lock(mutex_);
  Audible audible{PositionLocked(), records_.at(Key{}), {}};
  for (const std::string& id : audible_)
    audible.nodes.emplace_back(id,
                               AncestorChain([this](const Key& key) { return Shown(key); }, id));
  return audible;
}

std::function<Delta()> PublishedState::Follow() {
  const std::lock_guard lock(mutex_);
  const auto entry = followers_.emplace(followers_.end());
  const std::shared_ptr<Follower> follower(&*entry, [this, entry](Follower*) {
    const std::lock_guard lock(mutex_);
    followers_.erase(entry);
  });
  return [this, follower] { return Take(*follower); };
}

Delta PublishedState::Take(Follower& follower) {
  const std::lock_guard lock(mutex_);
  Follower taken = std::exchange(follower, {.everything = false, .simulation = simulation_});
  Delta delta = taken.everything ? SnapshotLocked() : Delta{.position = PositionLocked()};
  delta.timestamp = TimestampOf(last_edit_);
  for (const SystemSnapshotRef& system : simulation_.systems)
    system->AddTo(delta, [this](const Key& key) { return Shown(key); });
  for (auto& [key, record] : delta.changes) record = simulation_.Shown(key, record);
  if (taken.everything) return delta;
  simulation_.AddChangedKeys(taken.simulation, taken.changed);
  for (const Key& key : taken.changed) delta.changes.emplace_back(key, Shown(key));
  return delta;
}

absl::Status PublishedState::WaitFor(const Position& position,
                                     const std::function<bool()>& give_up) const {
  RETURN_IF_ERROR(CheckEpoch(position));
  std::unique_lock lock(mutex_);
  while (closed_.ok() && !PositionLocked().Includes(position)) {
    if (give_up()) {
      return wire::FieldError(
          v1::REASON_POSITION_NOT_REACHED, "min_position",
          fmt::format(
              "is revision {} and tick {}, but the scene got only to revision {} and tick {}",
              position.revision, position.tick, revision_, PositionLocked().tick));
    }
    // Nothing signals a realtime tick or a cancelled call.
    changed_.wait_for(lock, Seconds(1.0 / kTicksPerSecond));
  }
  return closed_;
}

absl::Status PublishedState::CheckEpoch(const Position& position) const {
  if (position.epoch == 0 || position.epoch == epoch_) return absl::OkStatus();
  return wire::FieldError(
      v1::REASON_EPOCH_CHANGED, "min_position.epoch",
      fmt::format("is {}, but the scene was recreated or lost volatile commits, and is in epoch {}",
                  position.epoch, epoch_));
}

void PublishedState::CountView(int change) {
  const std::lock_guard lock(mutex_);
  views_ += change;
  UpdateClockLocked();
  if (change < 0) last_used_ = now_();
}

bool PublishedState::viewed() const {
  const std::lock_guard lock(mutex_);
  return views_ > 0;
}

absl::Status PublishedState::status() const {
  if (open_) return absl::OkStatus();
  const std::lock_guard lock(mutex_);
  return closed_;
}

void PublishedState::Touch() {
  const std::lock_guard lock(mutex_);
  last_used_ = now_();
}

Instant PublishedState::last_used() const {
  const std::lock_guard lock(mutex_);
  return last_used_;
}

bool PublishedState::IdleFor(double seconds) const {
  const std::lock_guard lock(mutex_);
  return views_ == 0 && !stepping_ && now_() > After(last_used_, seconds);
}

void PublishedState::Restore(const v1::StoredHead& head, bool follower) {
  const Position stored = PositionOf(head.position());
  // What may have lost volatile commits keeps the new epoch that it was made with.
  if (stored.epoch != 0 && !head.loose()) epoch_ = stored.epoch;
  follower_ = follower;
  revision_ = stored.revision;
  last_edit_ = head.last_edit();
  *last_edit_.mutable_position() = ToProto({epoch_, revision_, stored.tick});
  clock_ = SceneClock(stored.tick, head.clock_remainder());
}

SceneClock PublishedState::ClockAfter(std::span<const double> steps) const {
  const std::lock_guard lock(mutex_);
  SceneClock stepped = clock_;
  stepped.SetRunning(false, now_());
  for (const double seconds : steps) stepped.Step(seconds);
  return stepped;
}

void PublishedState::UpdateClockLocked() {
  const bool manual = records_.at(Key{})->core<Settings>().manual_clock;
  clock_.SetRunning(!manual && !stepping_ && views_ > 0 && !follower_, now_());
}

void PublishedState::SetStepping(bool stepping) {
  const std::lock_guard lock(mutex_);
  stepping_ = stepping;
  UpdateClockLocked();
}

std::optional<uint64_t> PublishedState::TicksOwed() const {
  const std::lock_guard lock(mutex_);
  return closed_.ok() ? clock_.Owed(now_()) : std::nullopt;
}

double PublishedState::SecondsToNextTick() const {
  const std::lock_guard lock(mutex_);
  return clock_.SecondsToNextTick(now_());
}

void PublishedState::ApplyLocked(const Revision& commit) {
  for (const RecordChange& change : commit.changes) {
    if (change.after == nullptr) {
      records_.erase(change.key);
    } else {
      records_[change.key] = change.after;
    }
  }
  // Most scenes have no sound, and their commits must not pay for a search.
  if (!audible_.empty() || totals_.amounts.Of(kSounds) + totals_.amounts.Of(kReverbZones) > 0) {
    for (const auto& change : commit.changes) {
      if (change.key.kind != Kind::kNode) continue;
      if (change.after != nullptr &&
          (change.after->Find<Sound>() != nullptr || change.after->Find<ReverbZone>() != nullptr)) {
        audible_.insert(change.key.id);
      } else {
        audible_.erase(change.key.id);
      }
    }
  }
  for (Follower& follower : followers_) {
    // The keys of deleted records would pile up for a follower that has stopped taking.
    if (follower.changed.size() > 2 * records_.size() + 1024) follower = {};
    if (follower.everything) continue;
    for (const RecordChange& change : commit.changes) follower.changed.insert(change.key);
  }
  if (commit.client != 0) last_used_ = commit.made;
}

PublishedState::Published PublishedState::Publish(Update update, Publication publication) {
  bool changed = update.commit == nullptr && update.simulation.LooksDifferentFrom(simulation_);
  std::unique_lock lock(mutex_);
  // The update then holds what is old, so that it is freed after the lock.
  std::swap(simulation_, update.simulation);
  if (update.totals != nullptr) totals_ = *update.totals;
  if (update.commit != nullptr) ApplyLocked(*update.commit);
  if (publication.revision != nullptr) {
    revision_ = publication.revision->number();
    last_edit_ = publication.revision->commit;
  }
  // A follower's first step makes no revision.
  if (update.commit != nullptr) WriteTimestamp(TimestampOf(update.commit->commit), last_edit_);
  for (const double seconds : update.steps) clock_.Step(seconds);
  if (update.simulated_ticks > 0) clock_.Pay(update.simulated_ticks, update.forgiven_ticks);
  stepping_ = stepping_ && update.steps.empty();
  UpdateClockLocked();
  changed = changed || (update.simulating && !clock_.held());
  clock_.SetHeld(update.simulating, now_());
  publication.reached = PositionLocked();
  for (PublishListener* listener : listeners_) listener->OnPublish(publication);
  lock.unlock();
  changed_.notify_all();
  for (PublishListener* listener : listeners_) listener->AfterPublish(publication);
  return {publication.reached, changed};
}

void PublishedState::Close(const absl::Status& reason) {
  {
    const std::lock_guard lock(mutex_);
    closed_.Update(reason);
    open_ = false;
  }
  changed_.notify_all();
  observers_.Notify(reason);
}

}  // namespace scenecast::scene
