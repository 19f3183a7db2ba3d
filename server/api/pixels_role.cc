#include "server/api/pixels_role.h"

#include <set>

#include "server/components/drawables/part_checks.h"
#include "server/components/node/placement.h"
#include "wire/status/errors.h"

namespace scenecast::api {
namespace {

absl::Status Denied(const std::string& field) {
  return wire::FieldError(
      v1::REASON_PERMISSION_DENIED, field,
      "could reach what the scene hides, so it is not for a link or the pixels role");
}

// A field that is added to the protocol is denied until it is listed here.
absl::Status AllowOnly(const std::set<std::string>& allowed,
                       const google::protobuf::Message& message) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const auto* field : fields) {
    if (!allowed.contains(field->name())) return Denied(field->name());
  }
  return absl::OkStatus();
}

bool HasCameraTexture(const google::protobuf::Message& message) {
  if (message.GetDescriptor() == v1::CameraTexture::descriptor()) return true;
  const auto& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const auto* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated() && HasCameraTexture(reflection.GetMessage(message, field)))
      return true;
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i) {
      if (HasCameraTexture(reflection.GetRepeatedMessage(message, field, i))) return true;
    }
  }
  return false;
}

// Neither it nor a node above it is hidden, or belongs to one viewer's seat.
bool IsShownToAll(std::string id, const scene::Lookup& scene) {
  // Each lookup sees the scene as it is then, so together they could go round in a circle.
  for (std::set<std::string> seen; seen.insert(id).second;) {
    const scene::RecordRef node = scene.find({scene::Kind::kNode, id});
    if (node == nullptr || node->HasComponent("seat")) return false;
    const auto& placement = node->core<scene::Placement>();
    if (!placement.traits->visible) return false;
    if (placement.parent().empty()) return true;
    id = scene::NodeOrPart(placement.parent()).node;
  }
  return false;
}

absl::Status CheckCamera(const std::string& camera, const scene::Lookup& scene) {
  const scene::NodeOrPart place(camera);
  if (camera.empty() ||
      (IsShownToAll(place.node, scene) &&
       scene::RequirePlace({scene.find, [] { return std::vector<scene::Key>(); }}, "",
                           {scene::Kind::kNode, place.node}, place.part, "camera")
           .ok()))
    return absl::OkStatus();
  return scene::Missing("camera", {scene::Kind::kNode, camera}, "");
}

absl::Status CheckViewpoints(const v1::Shot& shot, const scene::Lookup& scene) {
  RETURN_IF_ERROR(CheckCamera(shot.camera(), scene));
  if (shot.controller().has_node()) return Denied("controller.node");
  for (const v1::Inset& inset : shot.insets()) {
    RETURN_IF_ERROR(wire::InField("insets", AllowOnly({"area", "camera"}, inset)));
    RETURN_IF_ERROR(wire::InField("insets", CheckCamera(inset.camera(), scene)));
  }
  return absl::OkStatus();
}

absl::Status CheckOverrides(const v1::Shot& shot, const scene::Lookup& scene, bool resume) {
  const auto check_material = [&](const char* field, const std::string& id) {
    const scene::Key key{scene::Kind::kMaterial, id};
    return resume || scene.find(key) != nullptr ? absl::OkStatus() : scene::Missing(field, key, "");
  };
  const auto check_change = [&](const std::string& field, const std::string& id,
                                const v1::NodeOverride& change) {
    RETURN_IF_ERROR(
        wire::InField(field, AllowOnly({"visible", "material", "variant", "highlight", "tint",
                                        "opacity", "ghost", "isolate", "materials", "explode"},
                                       change)));
    if (change.visible()) return Denied(field + ".visible");
    if (!resume && !IsShownToAll(id, scene))
      return scene::Missing(field, {scene::Kind::kNode, id}, "");
    if (HasCameraTexture(change)) return Denied(field + ".materials.camera");
    return change.material().empty()
               ? absl::OkStatus()
               : check_material((field + ".material").c_str(), change.material());
  };
  for (const auto& [key, change] : shot.nodes())
    RETURN_IF_ERROR(check_change("nodes", scene::NodeOrPart(key).node, change));
  for (const v1::PartRule& rule : shot.parts()) {
    // A picture would tell the values of properties.
    RETURN_IF_ERROR(wire::InField("parts.where", AllowOnly({"names", "pattern"}, rule.where())));
    RETURN_IF_ERROR(check_change("parts", rule.node(), rule.apply()));
  }
  if (const std::string& id = shot.saved_viewpoint();
      !id.empty() && !IsShownToAll(id, scene) &&
      (!resume || scene.find({scene::Kind::kNode, id}) != nullptr))
    return scene::Missing("saved_viewpoint", {scene::Kind::kNode, id}, "");
  for (const auto& entry : shot.overlays()) {
    // A program could not tell a press of it from that of a hidden node with the same name.
    if (entry.second.button()) return Denied("overlays.button");
  }
  for (const auto& [id, patch] : shot.materials()) {
    if (HasCameraTexture(patch)) return Denied("materials.camera");
    RETURN_IF_ERROR(check_material("materials", id));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckShotForPixelsRole(const v1::Shot& shot, const scene::Lookup& scene, bool resume) {
  // A free camera would have layers and fog of its own choice. A controller can go anywhere with
  // the scene's.
  absl::Status status =
      AllowOnly({"width", "height", "camera", "nodes", "materials", "quality", "controller", "area",
                 "insets", "overlays", "pixel_ratio", "as_visitor", "parts", "ghost_others",
                 "sections", "section_box", "style", "saved_viewpoint", "ignore_missing"},
                shot);
  if (status.ok()) status = CheckViewpoints(shot, scene);
  if (status.ok()) status = CheckOverrides(shot, scene, resume || shot.ignore_missing());
  return wire::InField("shot", status);
}

void DropOverridesOfHiddenNodes(v1::Shot& shot, const scene::Lookup& scene) {
  const auto is_hidden = [&](const std::string& id) {
    return scene.find({scene::Kind::kNode, id}) != nullptr && !IsShownToAll(id, scene);
  };
  auto& nodes = *shot.mutable_nodes();
  for (auto entry = nodes.begin(); entry != nodes.end();)
    entry = is_hidden(scene::NodeOrPart(entry->first).node) ? nodes.erase(entry) : std::next(entry);
  auto& rules = *shot.mutable_parts();
  rules.erase(std::remove_if(rules.begin(), rules.end(),
                             [&](const v1::PartRule& rule) { return is_hidden(rule.node()); }),
              rules.end());
}

}  // namespace scenecast::api
