#include "server/scene/scene_registry.h"

#include "server/scene/field_rules.h"
#include "wire/errors.h"
#include "wire/spelling.h"

namespace scenecast::scene {

absl::StatusOr<v1::CreateSceneResponse> SceneRegistry::Create(
    const v1::CreateSceneRequest& request) {
  RETURN_IF_ERROR(CheckSceneName(request.scene()));
  RETURN_IF_ERROR(CheckFields(request));
  v1::CreateSceneResponse response;
  const std::lock_guard lock(mutex_);
  auto found = scenes_.find(request.scene());
  if (found == scenes_.end() || !found->second->status().ok()) {
    RETURN_IF_ERROR(
        CheckLimit(services_.limits, &Limits::max_scenes, scenes_.size() + 1, "scenes"));
    auto scene =
        std::make_shared<Scene>(request.scene(), request.expire_after_seconds(), services_);
    found = scenes_.insert_or_assign(request.scene(), std::move(scene)).first;
    response.set_created(true);
  } else if (!request.allow_existing()) {
    return wire::Error(v1::REASON_ALREADY_EXISTS,
                       fmt::format("scene {} exists already", wire::Quoted(request.scene())));
  }
  found->second->Touch();
  *response.mutable_info() = found->second->Info();
  return response;
}

absl::StatusOr<std::shared_ptr<Scene>> SceneRegistry::Find(const std::string& name) {
  RETURN_IF_ERROR(CheckSceneName(name));
  const std::lock_guard lock(mutex_);
  if (const auto found = scenes_.find(name); found != scenes_.end()) {
    found->second->Touch();
    return found->second;
  }
  wire::NearestName nearest(name);
  for (const auto& entry : scenes_) nearest.Consider(entry.first);
  return wire::Error(v1::REASON_SCENE_NOT_FOUND,
                     fmt::format("there is no scene {}{}", wire::Quoted(name), nearest.Hint()));
}

absl::Status SceneRegistry::Delete(const v1::DeleteSceneRequest& request) {
  RETURN_IF_ERROR(CheckFields(request));
  ASSIGN_OR_RETURN(const std::shared_ptr<Scene> scene, Find(request.scene()));
  std::optional<Position> unchanged_since;
  if (request.has_unchanged_since()) unchanged_since = PositionOf(request.unchanged_since());
  return Remove(*scene, "was deleted", unchanged_since);
}

absl::Status SceneRegistry::Remove(Scene& scene, const char* fate,
                                   const std::optional<Position>& unchanged_since) {
  // Closing waits for the scene's commit in progress, so it holds no lock of ours.
  RETURN_IF_ERROR(
      scene.Close(wire::Error(v1::REASON_SCENE_NOT_FOUND,
                              fmt::format("scene {} {}", wire::Quoted(scene.name()), fate)),
                  unchanged_since));
  const std::lock_guard lock(mutex_);
  const auto found = scenes_.find(scene.name());
  if (found != scenes_.end() && found->second.get() == &scene) scenes_.erase(found);
  return absl::OkStatus();
}

v1::ListScenesResponse SceneRegistry::List(const v1::ListScenesRequest& request) const {
  const int page_size =
      request.page_size() == 0 ? 100 : static_cast<int>(std::min(request.page_size(), 1000U));
  v1::ListScenesResponse response;
  const std::lock_guard lock(mutex_);
  for (auto next = scenes_.upper_bound(request.page_token()); next != scenes_.end(); ++next) {
    if (response.scenes_size() == page_size) {
      response.set_next_page_token(response.scenes(page_size - 1).name());
      break;
    }
    *response.add_scenes() = next->second->Info();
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
  all.reserve(scenes_.size());
  for (const auto& entry : scenes_) all.push_back(entry.second);
  return all;
}

void SceneRegistry::Expire() {
  for (const auto& scene : All()) {
    scene->connections().Expire();
    if (scene->Expired()) Remove(*scene, "expired", std::nullopt).IgnoreError();
  }
}

void SceneRegistry::CloseAll() {
  for (const auto& scene : All()) {
    scene->Close(wire::Error(v1::REASON_SHUTTING_DOWN, "the server is shutting down"))
        .IgnoreError();
  }
}

}  // namespace scenecast::scene
