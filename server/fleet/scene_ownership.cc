#include "server/fleet/scene_ownership.h"

#include "server/base/concurrency/for_each_concurrently.h"
#include "server/base/telemetry/log.h"
#include "server/fleet/redirect_status.h"
#include "server/persistence/journal.h"
#include "wire/status/errors.h"

namespace scenecast::fleet {
namespace {

absl::Status Lost(const std::string& name) { return Moved(name, "is no longer this server's"); }

store::Leases::Summary SummaryOf(const scene::Scene& scene, store::WriteLease write_lease) {
  const v1::SceneInfo info = scene.Info();
  return {write_lease, info.SerializeAsString(), info.expire_after_seconds()};
}

}  // namespace

absl::StatusOr<SceneRef> SceneOwnership::Find(const std::string& name,
                                              const scene::RoutingContext& routing) {
  RETURN_IF_ERROR(scene::CheckSceneName(name));
  RETURN_IF_ERROR(membership_.AwaitTerm().status());
  if (SceneRef scene = Use(name, routing)) return scene;
  const auto turn = names_.Lock(name);
  return Load(name, routing);
}

SceneRef SceneOwnership::Use(const std::string& name, const scene::RoutingContext& routing) {
  const std::lock_guard lock(mutex_);
  const auto found = residents_.find(name);
  if (found == residents_.end()) return nullptr;
  Resident& resident = found->second;
  if (membership_.Ended(resident.term) || !resident.scene->status().ok()) return nullptr;
  if (routing.routed && !routing.forwarded) resident.wanted_elsewhere.reset();
  if (routing.routed && routing.forwarded) {
    resident.wanted_elsewhere = resident.wanted_elsewhere.value_or(services_.now());
    resident.wanted_by = routing.forwarder;
  }
  resident.scene->Touch();
  return resident.scene;
}

absl::StatusOr<SceneRef> SceneOwnership::Load(const std::string& name,
                                              const scene::RoutingContext& routing) {
  ASSIGN_OR_RETURN(const uint64_t term, membership_.Term());
  if (SceneRef scene = Use(name, routing)) return scene;
  ASSIGN_OR_RETURN(const store::WriteLease write_lease, Claim(name, routing));
  // A scene that takes longer to load than its callers wait must still open in the end.
  const CallScope uninterrupted(NoCall());
  absl::StatusOr<SceneRef> scene = Open(name, write_lease);
  if (!scene.ok()) {
    leases_.Release(write_lease, {}).IgnoreError();
    return scene;
  }
  RETURN_IF_ERROR(Admit({*scene, write_lease, term}));
  ++loads_;
  telemetry::Log(telemetry::Level::kInfo, "loaded a scene",
                 {{"scene", name}, {"fence", std::to_string(write_lease.fence)}});
  return scene;
}

absl::StatusOr<SceneRef> SceneOwnership::Open(const std::string& name,
                                              store::WriteLease write_lease) {
  RETURN_IF_ERROR(MakeRoom());
  ASSIGN_OR_RETURN(SceneRef scene, scene::OpenStored(name, write_lease, services_));
  // On its own it opens even if the limit is now lower than when it was written.
  if (absl::Status fits = services_.scene_memory->Fit(); !fits.ok() && size() > 0) return fits;
  return scene;
}

absl::StatusOr<store::WriteLease> SceneOwnership::Claim(const std::string& name,
                                                        const scene::RoutingContext& routing) {
  Unload(name, Lost(name)).IgnoreError();
  if (const std::lock_guard lock(mutex_); closed_) return scene::ShuttingDown();
  ASSIGN_OR_RETURN(const std::optional<store::Leases::Place> place, leases_.Locate(name));
  if (!place) return scene::NoSuchScene(name, Names(), routing.scope);
  const bool ours = place->owner.id == leases_.self();
  if (!ours && !place->owner.id.empty()) return Elsewhere(name, place->owner);
  if (place->ephemeral) {
    RETURN_IF_ERROR(leases_.Release({place->scene}, {}));
    return scene::NoSuchScene(name, Names(), routing.scope);
  }
  // It belongs with the server that the call came to first.
  if (!ours && routing.forwarded) return Moved(name, "is changing hands");
  return leases_.Claim(place->scene);
}

absl::Status SceneOwnership::Add(const SceneRef& scene, bool ephemeral) {
  RETURN_IF_ERROR(MakeRoom());
  const auto turn = names_.Lock(scene->name());
  ASSIGN_OR_RETURN(const uint64_t term, membership_.Term());
  const auto enter = [&]() -> absl::StatusOr<store::WriteLease> {
    if (ephemeral) return leases_.Reserve(scene->name());
    RETURN_IF_ERROR(scene->persistence().Create());
    return scene->persistence().journal()->write_lease();
  };
  const absl::StatusOr<store::WriteLease> write_lease = enter();
  if (absl::IsAlreadyExists(write_lease.status()))
    return Moved(scene->name(), "is being created by another call");
  RETURN_IF_ERROR(write_lease.status());
  Unload(scene->name(), Lost(scene->name())).IgnoreError();
  // If this fails, the next sweep does it.
  leases_.Describe({SummaryOf(*scene, *write_lease)}).IgnoreError();
  return Admit({scene, *write_lease, term});
}

absl::Status SceneOwnership::Admit(Resident resident) {
  const std::string name = resident.scene->name();
  resident.scene->persistence().RequireLease([this, name, term = resident.term] {
    const absl::StatusOr<uint64_t> present = membership_.Term();
    return present.ok() && *present != term ? Lost(name) : present.status();
  });
  const uint64_t term = resident.term;
  {
    const std::lock_guard lock(mutex_);
    residents_[name] = std::move(resident);
    if (!closed_ && !membership_.Ended(term)) return absl::OkStatus();
  }
  Unload(name, Lost(name)).IgnoreError();
  return Lost(name);
}

absl::Status SceneOwnership::MakeRoom() {
  while (true) {
    absl::Status room = CheckLimit(services_.limits, &Limits::max_scenes, size() + 1,
                                   "scenes in use on this server");
    if (room.ok() || !UnloadIdlest()) return room;
  }
}

bool SceneOwnership::UnloadIdlest() {
  // Without the database it would lose its volatile commits.
  if (!membership_.Term().ok()) return false;
  std::set<std::pair<Instant, std::string>> idle;
  std::unique_lock lock(mutex_);
  for (const auto& [name, resident] : residents_) {
    if (resident.scene.use_count() == 1 && resident.scene->persistence().journal() != nullptr)
      idle.emplace(resident.scene->published().last_used(), name);
  }
  lock.unlock();
  for (const auto& [used, name] : idle) {
    const auto turn = names_.TryLock(name);
    if (turn == nullptr) continue;
    Unload(name, Lost(name), ReleasePolicy::kIfIdle).IgnoreError();
    if (Peek(name) == nullptr) return true;
  }
  return false;
}

absl::Status SceneOwnership::Delete(const v1::DeleteSceneRequest& request,
                                    const scene::RoutingContext& routing) {
  const std::string& name = request.scene();
  RETURN_IF_ERROR(scene::CheckSceneName(name));
  RETURN_IF_ERROR(membership_.AwaitTerm().status());
  const auto turn = names_.Lock(name);
  // So even one that does not open can go.
  if (Use(name, routing) == nullptr && !request.has_unchanged_since()) {
    ASSIGN_OR_RETURN(const store::WriteLease write_lease, Claim(name, routing));
    return services_.store->Delete(write_lease);
  }
  RETURN_IF_ERROR(Load(name, routing).status());
  return Remove(name, "was deleted", scene::ConditionOf(request));
}

absl::Status SceneOwnership::Remove(const std::string& name, const char* fate,
                                    const std::optional<scene::Position>& unchanged_since) {
  absl::Status deleted = Peek(name)->Delete(scene::Gone(name, fate), unchanged_since);
  // If it is in doubt, the store knows.
  if (deleted.ok() || absl::IsUnavailable(deleted)) Unload(name, Lost(name)).IgnoreError();
  return deleted;
}

absl::Status SceneOwnership::Unload(const std::string& name, const absl::Status& reason,
                                    ReleasePolicy policy) {
  std::unique_lock lock(mutex_);
  const auto found = residents_.find(name);
  if (found == residents_.end() ||
      (policy == ReleasePolicy::kIfIdle && found->second.scene.use_count() > 1))
    return absl::OkStatus();
  const Resident resident = std::move(residents_.extract(found).mapped());
  lock.unlock();
  scene::Scene& scene = *resident.scene;
  const Seconds idle =
      scene.published().viewed() ? Seconds(0) : services_.now() - scene.published().last_used();
  absl::Status saved = scene.status().ok() ? scene.Close(reason) : absl::OkStatus();
  // If these fail, the scene is claimed again by whoever wants it next, or goes with the lease.
  leases_.Describe({SummaryOf(scene, resident.write_lease)}).IgnoreError();
  leases_
      .Release(resident.write_lease, idle,
               policy == ReleasePolicy::kToWhoWantsIt ? resident.wanted_by : "")
      .IgnoreError();
  return saved;
}

SceneRef SceneOwnership::Peek(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = residents_.find(name);
  return found == residents_.end() ? nullptr : found->second.scene;
}

std::vector<std::string> SceneOwnership::Names() const {
  std::vector<std::string> names;
  const std::lock_guard lock(mutex_);
  names.reserve(residents_.size());
  for (const auto& entry : residents_) names.push_back(entry.first);
  return names;
}

size_t SceneOwnership::size() const {
  const std::lock_guard lock(mutex_);
  return residents_.size();
}

std::vector<SceneRef> SceneOwnership::Loaded() const {
  std::vector<SceneRef> scenes;
  const std::lock_guard lock(mutex_);
  scenes.reserve(residents_.size());
  for (const auto& entry : residents_) scenes.push_back(entry.second.scene);
  return scenes;
}

void SceneOwnership::Sweep() {
  ForEachConcurrently(Names(), [this](const std::string& name) {
    if (const SceneRef scene = Peek(name)) scene->Sweep();
    if (const auto turn = names_.TryLock(name); turn != nullptr) Review(name);
  });
  const std::unique_lock describing(describing_mutex_, std::try_to_lock);
  if (describing && membership_.Term().ok()) Describe();
}

void SceneOwnership::Review(const std::string& name) {
  std::unique_lock lock(mutex_);
  const auto found = residents_.find(name);
  if (found == residents_.end()) return;
  // Only a holder of the name's lock takes it out.
  scene::Scene& scene = *found->second.scene;
  const bool lost = membership_.Ended(found->second.term) || !scene.status().ok();
  const std::optional<Instant> wanted = found->second.wanted_elsewhere;
  lock.unlock();
  if (lost) return Unload(name, Lost(name)).IgnoreError();
  if (!membership_.Term().ok()) return;
  if (scene.Expired() && store::Leases::MayExpire(Seconds(scene.Info().expire_after_seconds()),
                                                  membership_.in_touch_for()))
    return Remove(name, "expired", std::nullopt).IgnoreError();
  if (scene.persistence().journal() == nullptr) return;
  const Instant now = services_.now();
  if (wanted && now - *wanted >= std::chrono::seconds(services_.limits.handover_seconds)) {
    Unload(name, Moved(name, "is changing hands"), ReleasePolicy::kToWhoWantsIt).IgnoreError();
    ++handovers_;
    telemetry::Log(telemetry::Level::kInfo, "handed a scene over", {{"scene", name}});
  } else if (now - scene.published().last_used() >=
             std::chrono::seconds(services_.limits.unload_after_seconds)) {
    Unload(name, Lost(name), ReleasePolicy::kIfIdle).IgnoreError();
  }
}

void SceneOwnership::Describe() {
  std::map<std::string, store::Leases::Summary> changed;
  std::vector<store::Leases::Summary> summaries;
  std::unique_lock lock(mutex_);
  for (const auto& [name, resident] : residents_) {
    store::Leases::Summary summary = SummaryOf(*resident.scene, resident.write_lease);
    if (summary.bytes != resident.summary) summaries.push_back(changed[name] = std::move(summary));
  }
  lock.unlock();
  if (summaries.empty() || !leases_.Describe(std::move(summaries)).ok()) return;
  lock.lock();
  for (auto& [name, summary] : changed) {
    const auto found = residents_.find(name);
    if (found != residents_.end() && found->second.write_lease == summary.write_lease)
      found->second.summary = std::move(summary.bytes);
  }
}

absl::Status SceneOwnership::CloseAll() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  absl::Status saved;
  for (const std::string& name : Names()) {
    const auto turn = names_.Lock(name);
    saved.Update(Unload(name, scene::ShuttingDown()));
  }
  return saved;
}

}  // namespace scenecast::fleet
