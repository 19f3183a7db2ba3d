#include "server/scene/scene_registry.h"

#include "server/scene/field_rules.h"
#include "wire/errors.h"

namespace scenecast::scene {

absl::Status SceneRegistry::Load() {
  if (services_.store == nullptr) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto stored, services_.store->List());
  const std::lock_guard lock(mutex_);
  for (const auto& [name, tenure] : stored) {
    const absl::StatusOr<std::shared_ptr<Scene>> scene = OpenStored(name, tenure, services_);
    scenes_[name] = {scene.value_or(nullptr), scene.status(), tenure};
  }
  return absl::OkStatus();
}

bool SceneRegistry::holds_its_blobs() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::all_of(scenes_, [](const auto& entry) { return entry.second.problem.ok(); });
}

absl::StatusOr<v1::CreateSceneResponse> SceneRegistry::Create(const v1::CreateSceneRequest& request,
                                                              const absl::Status& may_create,
                                                              const Visitor& visitor) {
  RETURN_IF_ERROR(CheckSceneName(request.scene()));
  RETURN_IF_ERROR(CheckFields(request));
  const std::lock_guard creating(creating_mutex_);
  if (closed_) return ShuttingDown();
  const absl::StatusOr<std::shared_ptr<Scene>> found = Find(request.scene());
  if (found.ok() && (*found)->status().ok()) return Existing(request, **found);
  if (!absl::IsNotFound(found.status())) RETURN_IF_ERROR(found.status());
  RETURN_IF_ERROR(may_create);
  RETURN_IF_ERROR(CheckLimit(services_.limits, &Limits::max_scenes, size() + 1, "scenes"));
  const auto source = [&]() -> absl::StatusOr<Records> {
    ASSIGN_OR_RETURN(const auto original, Find(request.copy_of(), visitor));
    return RecordsToCopy(*original, request.checkpoint());
  };
  ASSIGN_OR_RETURN(const std::shared_ptr<Scene> scene, NewScene(request, services_, source));
  if (services_.store != nullptr && !request.ephemeral()) RETURN_IF_ERROR(scene->CreateInStore());
  v1::CreateSceneResponse response;
  response.set_created(true);
  *response.mutable_info() = scene->Info();
  const std::lock_guard lock(mutex_);
  scenes_[request.scene()] = {scene};
  return response;
}

absl::StatusOr<std::shared_ptr<Scene>> SceneRegistry::Find(const std::string& name,
                                                           const Visitor& visitor) {
  RETURN_IF_ERROR(CheckSceneName(name));
  const std::lock_guard lock(mutex_);
  if (const auto found = scenes_.find(name); found != scenes_.end()) {
    RETURN_IF_ERROR(found->second.problem);
    found->second.scene->Touch();
    return found->second.scene;
  }
  std::vector<std::string> known;
  known.reserve(scenes_.size());
  for (const auto& entry : scenes_) known.push_back(entry.first);
  return NoSuchScene(name, known, visitor.scope);
}

absl::Status SceneRegistry::Delete(const v1::DeleteSceneRequest& request, const Visitor& visitor) {
  RETURN_IF_ERROR(CheckFields(request));
  if (!request.has_unchanged_since()) {
    const std::lock_guard lock(mutex_);
    if (const auto found = scenes_.find(request.scene());
        found != scenes_.end() && !found->second.problem.ok()) {
      RETURN_IF_ERROR(services_.store->Delete(found->second.tenure));
      scenes_.erase(found);
      return absl::OkStatus();
    }
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<Scene> scene, Find(request.scene(), visitor));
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
  const std::lock_guard lock(mutex_);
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
