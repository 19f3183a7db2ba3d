#include "tests/bench/orbiter.h"

#include "tests/bench/boxes.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {

glm::dvec3 Orbit::PositionAt(int step) const {
  const double angle = glm::radians(2.0 * step + 20);
  return {radius * std::sin(angle), height, radius * std::cos(angle)};
}

Shot Orbit::ShotAt(int step, image::Size size) const {
  const glm::dvec3 at = PositionAt(step);
  return {.width = size.width,
          .height = size.height,
          .viewpoint = FreeCamera{.position = {at.x, at.y, at.z},
                                  .look_at = {0, 0, 0},
                                  .lens = Camera{.fov_degrees = kOrbitFovDegrees}}};
}

absl::StatusOr<RemoteScene> CreateBoxes(const Client& client) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.CreateScene("boxes"));
  ASSIGN_OR_RETURN(const SceneFile file, SceneFile::Parse(kBoxesJson, "boxes.json"));
  RETURN_IF_ERROR(scene.Apply(file).status());
  return scene;
}

absl::StatusOr<RemoteScene> CreateWithModel(const Client& client, const std::string& name,
                                            const std::string& glb,
                                            const std::vector<glm::dvec3>& places) {
  constexpr char kSetting[] = R"({
    "environment": {"background": "#52576e", "ambient": {"intensity": 0.3}},
    "nodes": {"sun": {"position": [5, 10, 4], "lookAt": [0, 0, 0],
                      "light": {"type": "directional", "intensity": 3}}}})";
  ASSIGN_OR_RETURN(const RemoteScene scene, client.CreateScene(name));
  ASSIGN_OR_RETURN(const SceneFile file, SceneFile::Parse(kSetting, name));
  RETURN_IF_ERROR(scene.Apply(file).status());
  ASSIGN_OR_RETURN(const Asset model, scene.Upload(glb));
  Edit edit;
  for (size_t i = 0; i < places.size(); ++i) {
    edit.SetNode("model" + std::to_string(i),
                 {.position = {places[i].x, places[i].y, places[i].z}, .model = Model{model}});
  }
  RETURN_IF_ERROR(scene.Commit(edit).status());
  return scene;
}

absl::StatusOr<Packet> MoveCamera(View& view, const Shot& shot,
                                  const std::function<void(const Packet&)>& take) {
  ASSIGN_OR_RETURN(const uint64_t input, view.Update({.shot = shot}));
  while (true) {
    ASSIGN_OR_RETURN(Packet packet, view.Next());
    if (take) take(packet);
    if (packet.input_sequence >= input) return packet;
  }
}

}  // namespace scenecast::bench
