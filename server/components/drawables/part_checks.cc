#include "server/components/drawables/part_checks.h"

#include "server/components/animation/playback.h"
#include "server/components/animation/poser.h"
#include "wire/status/errors.h"
#include "wire/status/spelling.h"

namespace scenecast::scene {
namespace {

// `part` is empty for the node's own, which go to all its parts.
absl::Status CheckWeights(const std::string& field, const Record& node, const std::string& part,
                          size_t count) {
  if (count == 0) return absl::OkStatus();
  size_t targets = part.empty() ? 0 : FindPart(node, part)->rest.weights.size();
  for (const auto& component : node.components) {
    const auto* drawable = dynamic_cast<const Drawable*>(component.get());
    for (size_t i = 0; part.empty() && drawable != nullptr && i < drawable->model->parts.size();
         ++i)
      targets = std::max(targets, drawable->model->parts[i].rest.weights.size());
  }
  if (count <= targets) return absl::OkStatus();
  return wire::FieldError(v1::REASON_OUT_OF_RANGE, field,
                          fmt::format("has {} weights, for {} morph targets", count, targets));
}

absl::Status CheckJoint(const Record& node, const std::string& name) {
  const Drawable* body = BodyOf(node);
  const std::span<const assets::Joint> joints =
      body == nullptr ? std::span<const assets::Joint>() : body->model->joints;
  if (std::ranges::count(joints, name, &assets::Joint::name) > 0) return absl::OkStatus();
  wire::NearestName nearest(name);
  for (const assets::Joint& joint : joints) nearest.Consider(joint.name);
  return wire::FieldError(v1::REASON_PART_NOT_FOUND, "node.joint_positions",
                          fmt::format("names {}, but the node's model has no such movable joint{}",
                                      wire::Quoted(name), nearest.Hint()));
}

absl::Status CheckEdits(const Record& node, const PartEdits& edits) {
  RETURN_IF_ERROR(CheckWeights("node.morph_weights", node, "", edits.weights.size()));
  for (const auto& entry : edits.joint_positions) RETURN_IF_ERROR(CheckJoint(node, entry.first));
  for (const auto& [name, edit] : edits.by_name) {
    RETURN_IF_ERROR(CheckPart("node.parts", node, name));
    RETURN_IF_ERROR(CheckWeights(fmt::format("node.parts[{}].morph_weights", wire::Quoted(name)),
                                 node, name, edit.weights.size()));
  }
  return absl::OkStatus();
}

absl::Status CheckTracks(const Record& node, const Motion& motion) {
  constexpr char kField[] = "node.motion.tracks";
  for (const auto& [name, tracks] : motion.tracks) {
    if (!name.empty()) RETURN_IF_ERROR(CheckPart(kField, node, name));
    for (const sim::Keyframes& keyframes : tracks) {
      if (keyframes.path == sim::Keyframes::Path::kWeights)
        RETURN_IF_ERROR(CheckWeights(kField, node, name, keyframes.width()));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckClip(const Record& node, const Animation& animation) {
  if (!node.HasComponent("model")) {
    return wire::FieldError(v1::REASON_MISSING_COMPONENT, "node.animation",
                            "is set, but the node has no model; motion moves any node");
  }
  const assets::Model& model = *BodyOf(node)->model;
  if (const auto clips = ClipsNamed(model, animation.clip);
      clips.first < clips.second || animation.clip == "")
    return absl::OkStatus();
  if (model.clips.empty())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "node.animation",
                            "is set, but the model has no animations");
  wire::NearestName nearest(*animation.clip);
  for (const assets::Clip& clip : model.clips) nearest.Consider(clip.name);
  return wire::FieldError(v1::REASON_INVALID_VALUE, "node.animation.clip",
                          fmt::format("is {}, which the model does not have{}",
                                      wire::Quoted(*animation.clip), nearest.Hint()));
}

}  // namespace

absl::Status CheckPart(const std::string& field, const Record& node, const std::string& name,
                       bool camera) {
  const assets::ModelPart* part = FindPart(node, name);
  if (part != nullptr && (!camera || part->camera)) return absl::OkStatus();
  wire::NearestName nearest(name);
  const Drawable* body = BodyOf(node);
  for (size_t i = 1; body != nullptr && i < body->model->parts.size(); ++i) {
    if (!camera || body->model->parts[i].camera) nearest.Consider(body->model->parts[i].name);
  }
  return NoSuchPart(field, name, camera ? "camera" : "part", nearest);
}

absl::Status NoSuchPart(const std::string& field, const std::string& name, const char* kind,
                        const wire::NearestName& nearest) {
  return wire::FieldError(v1::REASON_PART_NOT_FOUND, field,
                          fmt::format("names the part {}, but the node has no such {}{}",
                                      wire::Quoted(name), kind, nearest.Hint()));
}

absl::Status RequirePlace(const Lookup& scene, const std::string& field, const Key& key,
                          const std::optional<std::string>& part, const std::string& component) {
  ASSIGN_OR_RETURN(const RecordRef record, scene.Require(field, key, part ? "" : component));
  return part ? CheckPart(field, *record, *part, !component.empty()) : absl::OkStatus();
}

absl::Status CheckUseOfParts(const Record& node) {
  if (const auto& edits = node.core<Placement>().traits->part_edits)
    RETURN_IF_ERROR(CheckEdits(node, *edits));
  if (node.playback == nullptr) return absl::OkStatus();
  if (const auto* motion = node.Find<Motion>()) RETURN_IF_ERROR(CheckTracks(node, *motion));
  const auto* animation = node.Find<Animation>();
  return animation == nullptr ? absl::OkStatus() : CheckClip(node, *animation);
}

}  // namespace scenecast::scene
