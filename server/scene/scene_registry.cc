#include "server/scene/scene_registry.h"

#include "server/scene/durable/journal.h"
#include "server/scene/field_rules.h"
#include "server/scene/playback.h"
#include "server/scene/sharing/revert.h"
#include "server/telemetry/log.h"
#include "wire/errors.h"
#include "wire/spelling.h"

namespace scenecast::scene {
namespace {

absl::Status ShuttingDown() {
  return wire::Error(v1::REASON_SHUTTING_DOWN, "the server is shutting down");
}

}  // namespace

absl::Status SceneRegistry::Load() {
  if (services_.store == nullptr) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto stored, services_.store->List());
  const std::lock_guard lock(mutex_);
  for (const auto& [name, id] : stored) {
    const absl::StatusOr<std::shared_ptr<Scene>> scene = Open(name, id);
    if (scene.ok()) {
      scenes_[name] = {*scene};
      continue;
    }
    const std::string cause(scene.status().message());
    telemetry::Log(telemetry::Level::kError, "a stored scene does not open",
                   {{"scene", name}, {"error", cause}});
    scenes_[name] = {
        nullptr,
        wire::Error(
            absl::IsResourceExhausted(scene.status()) ? v1::REASON_LIMIT_EXCEEDED
                                                      : v1::REASON_DATA_DAMAGED,
            fmt::format("the stored scene {} does not open: {}", wire::Quoted(name), cause)),
        id};
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<Scene>> SceneRegistry::Open(const std::string& name,
                                                           int64_t id) const {
  ASSIGN_OR_RETURN(const store::StoredScene stored, services_.store->Load(id));
  ASSIGN_OR_RETURN(SceneState state, Decode(stored, services_.assets, services_.now()));
  auto journal = std::make_unique<Journal>(*services_.store, id, stored, state.head.loose());
  auto scene = std::make_shared<Scene>(name, state.head.expire_after_seconds(), services_);
  RETURN_IF_ERROR(scene->Adopt(std::move(state)));
  scene->ContinueInStore(std::move(journal));
  return scene;
}

bool SceneRegistry::all_loaded() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::all_of(scenes_, [](const auto& entry) { return entry.second.problem.ok(); });
}

absl::StatusOr<v1::CreateSceneResponse> SceneRegistry::Create(const v1::CreateSceneRequest& request,
                                                              const absl::Status& may_create,
                                                              const Scope& scope) {
  RETURN_IF_ERROR(CheckSceneName(request.scene()));
  RETURN_IF_ERROR(CheckFields(request));
  const std::lock_guard creating(creating_mutex_);
  if (closed_) return ShuttingDown();
  v1::CreateSceneResponse response;
  absl::StatusOr<std::shared_ptr<Scene>> scene = Find(request.scene());
  if (absl::IsNotFound(scene.status()) || (scene.ok() && !(*scene)->status().ok())) {
    RETURN_IF_ERROR(may_create);
    RETURN_IF_ERROR(CheckLimit(services_.limits, &Limits::max_scenes, size() + 1, "scenes"));
    scene = std::make_shared<Scene>(request.scene(), request.expire_after_seconds(), services_);
    if (!request.copy_of().empty() || !request.checkpoint().empty())
      RETURN_IF_ERROR(Copy(request, scope, **scene));
    if (services_.store != nullptr && !request.ephemeral())
      RETURN_IF_ERROR((*scene)->CreateInStore());
    const std::lock_guard lock(mutex_);
    scenes_[request.scene()] = {*scene};
    response.set_created(true);
  } else if (scene.ok() && !request.allow_existing()) {
    return wire::Error(v1::REASON_ALREADY_EXISTS,
                       fmt::format("scene {} exists already", wire::Quoted(request.scene())));
  }
  RETURN_IF_ERROR(scene.status());
  *response.mutable_info() = (*scene)->Info();
  return response;
}

absl::Status SceneRegistry::Copy(const v1::CreateSceneRequest& request, const Scope& scope,
                                 Scene& scene) {
  const absl::StatusOr<std::shared_ptr<Scene>> source = Find(request.copy_of(), scope);
  if (!source.ok()) return wire::InContext("copy_of", source.status());
  SceneState state;
  if (request.checkpoint().empty()) {
    state.records = (*source)->Snapshot().changes;
  } else {
    ASSIGN_OR_RETURN(const auto checkpoint,
                     FindCheckpoint((*source)->checkpoints(), "checkpoint", request.checkpoint()));
    state.records = checkpoint->records;
  }
  RETURN_IF_ERROR(MemoryBudget::Account(services_.scene_memory)
                      .Resize(TotalsOf(state.records).EstimatedBytes()));
  state.head.mutable_position()->set_revision(1);
  for (auto& entry : state.records)
    entry.second = WithPlayback(nullptr, Reinstated(*entry.second, nullptr, 1), {.revision = 1});
  return scene.Adopt(std::move(state));
}

absl::StatusOr<std::shared_ptr<Scene>> SceneRegistry::Find(const std::string& name,
                                                           const Scope& scope) {
  RETURN_IF_ERROR(CheckSceneName(name));
  const std::lock_guard lock(mutex_);
  if (const auto found = scenes_.find(name); found != scenes_.end()) {
    RETURN_IF_ERROR(found->second.problem);
    found->second.scene->Touch();
    return found->second.scene;
  }
  wire::NearestName nearest(name);
  for (const auto& entry : scenes_) {
    if (!scope || scope(entry.first)) nearest.Consider(entry.first);
  }
  return wire::Error(v1::REASON_SCENE_NOT_FOUND,
                     fmt::format("there is no scene {}{}", wire::Quoted(name), nearest.Hint()));
}

absl::Status SceneRegistry::Delete(const v1::DeleteSceneRequest& request, const Scope& scope) {
  RETURN_IF_ERROR(CheckFields(request));
  if (!request.has_unchanged_since()) {
    const std::lock_guard lock(mutex_);
    if (const auto found = scenes_.find(request.scene());
        found != scenes_.end() && !found->second.problem.ok()) {
      RETURN_IF_ERROR(services_.store->Delete(found->second.stored_id));
      scenes_.erase(found);
      return absl::OkStatus();
    }
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<Scene> scene, Find(request.scene(), scope));
  std::optional<Position> unchanged_since;
  if (request.has_unchanged_since()) unchanged_since = PositionOf(request.unchanged_since());
  return Remove(*scene, "was deleted", unchanged_since);
}

absl::Status SceneRegistry::Remove(Scene& scene, const char* fate,
                                   const std::optional<Position>& unchanged_since) {
  // Deleting waits for the scene's commit in progress, so it holds no lock of ours.
  RETURN_IF_ERROR(
      scene.Delete(wire::Error(v1::REASON_SCENE_NOT_FOUND,
                               fmt::format("scene {} {}", wire::Quoted(scene.name()), fate)),
                   unchanged_since));
  const std::lock_guard lock(mutex_);
  const auto found = scenes_.find(scene.name());
  if (found != scenes_.end() && found->second.scene.get() == &scene) scenes_.erase(found);
  return absl::OkStatus();
}

v1::ListScenesResponse SceneRegistry::List(const v1::ListScenesRequest& request,
                                           const Scope& scope) const {
  const int page_size =
      request.page_size() == 0 ? 100 : static_cast<int>(std::min(request.page_size(), 1000U));
  v1::ListScenesResponse response;
  const std::lock_guard lock(mutex_);
  for (auto next = scenes_.upper_bound(request.page_token()); next != scenes_.end(); ++next) {
    if (scope && !scope(next->first)) continue;
    if (response.scenes_size() == page_size) {
      response.set_next_page_token(response.scenes(page_size - 1).name());
      break;
    }
    v1::SceneInfo& info = *response.add_scenes();
    if (next->second.scene != nullptr) info = next->second.scene->Info();
    info.set_name(next->first);
    info.set_problem(std::string(next->second.problem.message()));
  }
  return response;
}

size_t SceneRegistry::size() const {
  const std::lock_guard lock(mutex_);
  return scenes_.size();
}

std::vector<std::shared_ptr<Scene>> SceneRegistry::All() const {
  std::vector<std::shared_ptr<Scene>> all;
  const std::lock_guard lock(mutex_);
  for (const auto& entry : scenes_) {
    if (entry.second.scene != nullptr) all.push_back(entry.second.scene);
  }
  return all;
}

void SceneRegistry::Sweep() {
  for (const auto& scene : All()) {
    scene->Sweep();
    if (scene->Expired()) Remove(*scene, "expired", std::nullopt).IgnoreError();
  }
}

absl::Status SceneRegistry::CloseAll() {
  const std::lock_guard creating(creating_mutex_);
  closed_ = true;
  absl::Status saved;
  for (const auto& scene : All()) {
    if (const absl::Status status = scene->Close(ShuttingDown()); !absl::IsNotFound(status))
      saved.Update(status);
  }
  return saved;
}

}  // namespace scenecast::scene
