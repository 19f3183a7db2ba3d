#include "server/scene/scene_registry.h"

#include "server/base/concurrency/for_each_concurrently.h"
#include "server/model/field_rules.h"
#include "wire/status/errors.h"

namespace scenecast::scene {

SceneRegistry::~SceneRegistry() { closed_ = true; }

absl::Status SceneRegistry::StartLoading() {
  if (services_.store == nullptr) return absl::OkStatus();
  ASSIGN_OR_RETURN(auto stored, services_.store->List());
  const std::lock_guard lock(mutex_);
  for (const auto& [name, write_lease] : stored)
    scenes_[name] = {nullptr, absl::UnavailableError("it is still being loaded"), write_lease,
                     Entry::State::kWaiting};
  loaders_.push_back(std::async(std::launch::async, [this, stored = std::move(stored)] {
    Lock lock(mutex_);
    for (const auto& entry : stored) {
      const auto found = scenes_.find(entry.first);
      if (found == scenes_.end() || found->second.state != Entry::State::kWaiting) continue;
      found->second.state = Entry::State::kLoading;
      LoadEntry(lock, entry.first);
    }
  }));
  return absl::OkStatus();
}

absl::Status SceneRegistry::Load() {
  RETURN_IF_ERROR(StartLoading());
  Lock lock(mutex_);
  loaded_.wait(lock, [&] { return AllDone(); });
  return absl::OkStatus();
}

void SceneRegistry::LoadEntry(Lock& lock, const std::string& name) {
  Entry& entry = scenes_.at(name);
  lock.unlock();
  const CallInfo call{.cancelled = [this] { return closed_ ? ShuttingDown() : absl::OkStatus(); }};
  const CallScope scope(call);
  const absl::StatusOr<std::shared_ptr<Scene>> scene =
      closed_ ? ShuttingDown() : OpenStored(name, entry.write_lease, services_);
  lock.lock();
  entry = {scene.value_or(nullptr), scene.status(), entry.write_lease};
  loaded_.notify_all();
}

absl::Status SceneRegistry::AwaitEntry(Lock& lock, const std::string& name) {
  for (auto found = scenes_.find(name);
       found != scenes_.end() && found->second.state != Entry::State::kDone;
       found = scenes_.find(name)) {
    // On a thread of its own, so that it goes on if this call is cancelled.
    if (std::exchange(found->second.state, Entry::State::kLoading) == Entry::State::kWaiting) {
      loaders_.push_back(std::async(std::launch::async, [this, name] {
        Lock own(mutex_);
        LoadEntry(own, name);
      }));
    }
    loaded_.wait_for(lock, std::chrono::milliseconds(50));
    RETURN_IF_ERROR(CheckCancelled());
  }
  return absl::OkStatus();
}

bool SceneRegistry::AllDone() const {
  return std::ranges::all_of(
      scenes_, [](const auto& entry) { return entry.second.state == Entry::State::kDone; });
}

bool SceneRegistry::holds_its_blobs() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::all_of(scenes_, [](const auto& entry) { return entry.second.problem.ok(); });
}

absl::StatusOr<v1::CreateSceneResponse> SceneRegistry::Create(const v1::CreateSceneRequest& request,
                                                              const absl::Status& may_create,
                                                              const RoutingContext& routing) {
  RETURN_IF_ERROR(CheckSceneName(request.scene()));
  RETURN_IF_ERROR(CheckFields(request));
  // Nothing if the scene is to be made.
  const auto early_answer = [&]() -> std::optional<absl::StatusOr<v1::CreateSceneResponse>> {
    if (closed_) return ShuttingDown();
    const absl::StatusOr<std::shared_ptr<Scene>> found = Find(request.scene());
    if (found.ok() && (*found)->status().ok()) return Existing(request, **found);
    absl::Status refusal = absl::IsNotFound(found.status()) ? absl::OkStatus() : found.status();
    refusal.Update(may_create);
    refusal.Update(CheckLimit(services_.limits, &Limits::max_scenes, size() + 1, "scenes"));
    if (refusal.ok()) return std::nullopt;
    return refusal;
  };
  if (auto answer = early_answer()) return *std::move(answer);

  // A copy can take long, so others are made meanwhile.
  const auto source = [&]() -> absl::StatusOr<Checkpoint> {
    ASSIGN_OR_RETURN(const auto original, Find(request.copy_of(), routing));
    return ContentToCopy(*original, request);
  };
  ASSIGN_OR_RETURN(const std::shared_ptr<Scene> scene, NewScene(request, services_, source));
  const std::lock_guard creating(creating_mutex_);
  if (auto answer = early_answer()) return *std::move(answer);
  if (services_.store != nullptr && !request.ephemeral())
    RETURN_IF_ERROR(scene->persistence().Create());
  v1::CreateSceneResponse response;
  response.set_created(true);
  *response.mutable_info() = scene->Info();
  const std::lock_guard lock(mutex_);
  scenes_[request.scene()] = {scene};
  return response;
}

absl::StatusOr<std::shared_ptr<Scene>> SceneRegistry::Find(const std::string& name,
                                                           const RoutingContext& routing) {
  RETURN_IF_ERROR(CheckSceneName(name));
  Lock lock(mutex_);
  RETURN_IF_ERROR(AwaitEntry(lock, name));
  if (const auto found = scenes_.find(name); found != scenes_.end()) {
    RETURN_IF_ERROR(found->second.problem);
    found->second.scene->Touch();
    return found->second.scene;
  }
  std::vector<std::string> known;
  known.reserve(scenes_.size());
  for (const auto& entry : scenes_) known.push_back(entry.first);
  return NoSuchScene(name, known, routing.scope);
}

absl::Status SceneRegistry::Delete(const v1::DeleteSceneRequest& request,
                                   const RoutingContext& routing) {
  RETURN_IF_ERROR(CheckFields(request));
  if (!request.has_unchanged_since()) {
    Lock lock(mutex_);
    RETURN_IF_ERROR(AwaitEntry(lock, request.scene()));
    if (const auto found = scenes_.find(request.scene());
        found != scenes_.end() && !found->second.problem.ok()) {
      RETURN_IF_ERROR(services_.store->Delete(found->second.write_lease));
      scenes_.erase(found);
      return absl::OkStatus();
    }
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<Scene> scene, Find(request.scene(), routing));
  return Remove(*scene, "was deleted", ConditionOf(request));
}

absl::Status SceneRegistry::Remove(Scene& scene, const char* fate,
                                   const std::optional<Position>& unchanged_since) {
  // Deleting waits for the scene's commit in progress, so it holds no lock of ours.
  RETURN_IF_ERROR(scene.Delete(Gone(scene.name(), fate), unchanged_since));
  const std::lock_guard lock(mutex_);
  const auto found = scenes_.find(scene.name());
  if (found != scenes_.end() && found->second.scene.get() == &scene) scenes_.erase(found);
  return absl::OkStatus();
}

absl::StatusOr<v1::ListScenesResponse> SceneRegistry::List(const v1::ListScenesRequest& request,
                                                           const Scope& scope) {
  v1::ListScenesResponse response;
  Lock lock(mutex_);
  // Those that take longer are listed as still being loaded.
  loaded_.wait_for(lock, std::chrono::seconds(2), [&] { return AllDone(); });
  for (auto next = scenes_.upper_bound(request.page_token()); next != scenes_.end(); ++next) {
    if (scope && !scope(next->first)) continue;
    v1::SceneInfo* info = AddToPage(request, response);
    if (info == nullptr) break;
    if (next->second.scene != nullptr) *info = next->second.scene->Info();
    info->set_name(next->first);
    info->set_problem(std::string(next->second.problem.message()));
  }
  return response;
}

size_t SceneRegistry::size() const {
  const std::lock_guard lock(mutex_);
  return scenes_.size();
}

std::vector<std::shared_ptr<Scene>> SceneRegistry::Loaded() const {
  std::vector<std::shared_ptr<Scene>> all;
  const std::lock_guard lock(mutex_);
  for (const auto& entry : scenes_) {
    if (entry.second.scene != nullptr) all.push_back(entry.second.scene);
  }
  return all;
}

void SceneRegistry::Sweep() {
  ForEachConcurrently(Loaded(), [this](const std::shared_ptr<Scene>& scene) {
    scene->Sweep();
    if (scene->Expired()) Remove(*scene, "expired", std::nullopt).IgnoreError();
  });
}

absl::Status SceneRegistry::CloseAll() {
  const std::lock_guard creating(creating_mutex_);
  closed_ = true;
  Lock lock(mutex_);
  loaded_.wait(lock, [&] { return AllDone(); });
  lock.unlock();
  absl::Status saved;
  for (const auto& scene : Loaded()) {
    if (const absl::Status status = scene->Close(ShuttingDown()); !absl::IsNotFound(status))
      saved.Update(status);
  }
  return saved;
}

}  // namespace scenecast::scene
