#include "client-sdk/src/looks.h"

#include <scenecast/looks.h>

#include "client-sdk/src/scene_file/contents.h"
#include "conversions.h"
#include "wire/status/errors.h"

namespace scenecast {
namespace {

// Copies each field that `message` lacks.
template <typename Message>
void FillIn(Message defaults, Message& message) {
  std::vector<const google::protobuf::FieldDescriptor*> given;
  Message::GetReflection()->ListFields(message, &given);
  for (const auto* field : given) Message::GetReflection()->ClearField(&defaults, field);
  message.MergeFrom(defaults);
}

}  // namespace

absl::Status AddLook(std::string_view name, v1::Scene& scene) {
  if (name == "none") return absl::OkStatus();
  if (name != "studio")
    return absl::InvalidArgumentError(
        fmt::format(R"(look is {}; it must be "studio" or "none")", wire::Quoted(name)));
  ASSIGN_OR_RETURN(const SceneFile file, SceneFile::Parse(kStudioLookFile, "studio.json"));
  const v1::Scene& look = file.contents().message;
  FillIn(look.environment(), *scene.mutable_environment());
  const v1::Camera& camera = look.nodes().at("camera").camera();
  bool has_camera = false;
  for (auto& [id, node] : *scene.mutable_nodes()) {
    if (!node.has_camera()) continue;
    FillIn(camera.post(), *node.mutable_camera()->mutable_post());
    has_camera = true;
  }
  if (has_camera) return absl::OkStatus();
  // A model of a camera may have that name.
  auto& nodes = *scene.mutable_nodes();
  const bool taken = nodes["camera"].has_mesh() || nodes["camera"].has_model();
  *nodes[taken ? "camera-2" : "camera"].mutable_camera() = camera;
  return absl::OkStatus();
}

absl::StatusOr<Scene> Look(std::string_view name) {
  v1::Scene message;
  RETURN_IF_ERROR(AddLook(name, message));
  Scene scene;
  Convert(message, scene);
  return scene;
}

}  // namespace scenecast
