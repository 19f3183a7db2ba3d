#include "server/replica/viewpoint.h"

#include "server/components/animation/playback.h"
#include "server/components/animation/poser.h"
#include "server/components/node/placement.h"
#include "server/model/scene_clock.h"

namespace scenecast::scene {

namespace {

// Nothing if there is no such camera.
std::optional<Viewpoint> ViewpointOf(const Replica& replica, const NodeOrPart& name) {
  const Replica::Node* node = replica.Find(name.node);
  if (node == nullptr) return std::nullopt;
  const Record& record = *node->record;
  const glm::dquat rotation = replica.WorldRotationOf(*node);
  if (!name.part) {
    const Camera* lens = record.Find<Camera>();
    if (lens == nullptr) return std::nullopt;
    Viewpoint viewpoint{node->world_from_node[3], rotation * lens->node_from_camera, *lens};
    if (record.playback == nullptr) return viewpoint;
    viewpoint.shake_since = record.playback->shake_since;
    viewpoint.fade_since = record.playback->fade_since;
    return viewpoint;
  }
  const assets::ModelPart* part = FindPart(record, *name.part);
  if (part == nullptr || !part->camera) return std::nullopt;
  const Drawable& body = *BodyOf(record);
  const Poser poser(record, body, replica.position().tick);
  const size_t number = body.model->parts_by_name.at(*name.part);
  const PosedPart posed = poser.One(number);
  return Viewpoint{node->world_from_node * posed.model_from_part[3], rotation * posed.rotation,
                   CameraOfModel(poser.CameraOf(number))};
}

// By the scene itself, whatever the shot overrides.
bool IsHidden(const Replica::Node* node) {
  return node != nullptr &&
         (!node->record->core<Placement>().traits->visible || IsHidden(node->parent));
}

}  // namespace

Viewpoint ChooseViewpoint(const Replica& replica, const Pane& pane, const Content& content) {
  const UpAxis up = replica.settings().up;
  if (pane.free_camera) return Fitted(*pane.free_camera, content, pane.size, up);
  const auto usable = [&](const std::string& name) {
    return !pane.shown_cameras_only || !IsHidden(replica.Find(NodeOrPart(name).node));
  };
  const std::set<std::string>& cameras = replica.cameras();
  const auto first = std::ranges::find_if(cameras, [&](const std::string& id) {
    return !replica.Find(id)->record->HasComponent("seat") && usable(id);
  });
  for (const std::string& name :
       {usable(pane.camera) ? pane.camera : "", replica.settings().active_camera,
        first == cameras.end() ? "" : *first}) {
    const std::optional<Viewpoint> viewpoint = ViewpointOf(replica, NodeOrPart(name));
    if (!viewpoint) continue;
    if (assets::IsWithinReach(viewpoint->world_from_camera()))
      return Fitted(*viewpoint, content, pane.size, up);
    break;
  }
  Viewpoint framed = FrameBounds(content.bounds(), pane.size, up);
  if (pane.shown_cameras_only && !cameras.empty())
    framed.lens.layer_mask = replica.Find(*cameras.begin())->record->Find<Camera>()->layer_mask;
  return framed;
}

Viewpoint Shaken(Viewpoint viewpoint, uint64_t tick) {
  if (!viewpoint.lens.shake) return viewpoint;
  const Shake& shake = *viewpoint.lens.shake;
  const double seconds = SecondsBetween(viewpoint.shake_since, tick);
  const double left = std::max(1 - seconds / shake.seconds, 0.0);
  // Each axis has two swings whose rates never come into step.
  const auto swing = [&](const glm::dvec3& rates) {
    const glm::dvec3 phase = rates * (glm::two_pi<double>() * shake.frequency * seconds);
    return (0.7 * glm::sin(phase) + 0.3 * glm::sin(phase * 1.618)) * (left * left / std::sqrt(3.0));
  };
  viewpoint.position += viewpoint.rotation * swing({0.93, -1.09, 0.71}) * shake.metres;
  viewpoint.rotation *= glm::dquat(swing({1, 0.83, -0.59}) * shake.radians);
  return viewpoint;
}

glm::vec4 FadeAt(const Viewpoint& viewpoint, uint64_t tick) {
  if (!viewpoint.lens.fade) return glm::vec4(0);
  const Fade& fade = *viewpoint.lens.fade;
  const double seconds = SecondsBetween(viewpoint.fade_since, tick);
  return {fade.color,
          seconds >= fade.seconds ? fade.to : glm::mix(fade.from, fade.to, seconds / fade.seconds)};
}

bool ShakesOrFadesAfter(const Viewpoint& viewpoint, uint64_t tick) {
  const Camera& lens = viewpoint.lens;
  return (lens.shake && SecondsBetween(viewpoint.shake_since, tick) < lens.shake->seconds) ||
         (lens.fade && SecondsBetween(viewpoint.fade_since, tick) < lens.fade->seconds);
}

}  // namespace scenecast::scene
