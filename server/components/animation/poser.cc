#include "server/components/animation/poser.h"

#include "server/components/animation/playback.h"

namespace scenecast::scene {
namespace {

void SetWeights(const std::vector<float>& given, std::vector<float>& weights) {
  for (size_t i = 0; i < weights.size() && !given.empty(); ++i)
    weights[i] = i < given.size() ? given[i] : 0;
}

void ApplyEdit(const PartEdits::Edit& edit, PosedPart& part) {
  sim::Pose& pose = part.stance.pose;
  pose = {edit.position.value_or(pose.position), edit.rotation.value_or(pose.rotation),
          edit.scale.value_or(pose.scale)};
  SetWeights(edit.weights, part.stance.weights);
  part.stance.visible = edit.visible.value_or(part.stance.visible);
  if (!edit.material.empty()) part.material = &edit.material;
  part.tint = edit.tint.value_or(part.tint);
  part.opacity *= edit.opacity;
}

}  // namespace

Poser::Poser(const Record& node, const Drawable& drawable, uint64_t tick,
             const PartOverrides* overrides)
    : node_(node),
      drawable_(drawable),
      model_(*drawable.model),
      tick_(tick),
      edits_(node.core<Placement>().traits->part_edits.get()),
      motion_(node.Find<Motion>()),
      overrides_(overrides) {
  for (size_t i = 0; node.playback != nullptr && i < node.playback->layers.size(); ++i)
    clips_.push_back(ClipsNamed(model_, node.playback->layers[i].clip));
}

bool Poser::IsNeeded(const Record& node, const Drawable& drawable) {
  if (drawable.model->needs_posing) return true;
  if (drawable.model->parts.size() == 1) return false;
  if (node.core<Placement>().traits->part_edits != nullptr) return true;
  const auto* motion = node.Find<Motion>();
  return node.Find<Animation>() != nullptr || (motion != nullptr && motion->moves_parts());
}

PosedPart Poser::One(size_t part) const {
  std::vector<size_t> chain;
  for (; part != 0; part = model_.parts[part].parent) chain.push_back(part);
  PosedPart posed = Below({}, 0);
  for (size_t i = chain.size(); i-- > 0;) posed = Below(posed, chain[i]);
  return posed;
}

std::vector<PosedPart> Poser::All() const {
  std::vector<PosedPart> parts = {Below({}, 0)};
  parts.reserve(model_.parts.size());
  for (size_t i = 1; i < model_.parts.size(); ++i)
    parts.push_back(Below(parts[model_.parts[i].parent], i));
  return parts;
}

PosedPart Poser::Below(const PosedPart& parent, size_t part) const {
  const assets::ModelPart& own = model_.parts[part];
  PosedPart posed{.stance = Played(own.rest, own.channels),
                  .visible = parent.visible && model_.SceneAllows(drawable_.scene, part),
                  .material = parent.material,
                  .tint = parent.tint,
                  .opacity = parent.opacity,
                  .shot = parent.shot,
                  .offset = parent.offset};
  if (edits_ != nullptr) SetWeights(edits_->weights, posed.stance.weights);
  ApplyTracks("", /*weights_only=*/true, posed.stance);
  if (own.joint && edits_ != nullptr) {
    const assets::Joint& joint = model_.joints[*own.joint];
    posed.stance.pose = joint.PoseAt(model_.PositionOf(joint, edits_->joint_positions));
  }
  if (part != 0) ApplyTracks(own.name, /*weights_only=*/false, posed.stance);
  if (part != 0 && edits_ != nullptr) {
    if (const auto edit = edits_->by_name.find(own.name); edit != edits_->by_name.end())
      ApplyEdit(edit->second, posed);
  }
  if (overrides_ != nullptr) ApplyOverrides(part, posed);
  posed.visible = posed.visible && posed.stance.visible;
  posed.model_from_part = parent.model_from_part * own.MatrixAt(posed.stance.pose);
  posed.rotation = parent.rotation * posed.stance.pose.rotation;
  if (overrides_ != nullptr && overrides_->explode > 0) posed.offset = ExplodedBy(part, posed);
  return posed;
}

void Poser::ApplyOverrides(size_t part, PosedPart& posed) const {
  const auto found = overrides_->by_part.find(part);
  if (found == overrides_->by_part.end()) return;
  posed.shot.Merge(found->second);
  posed.stance.visible = found->second.visible.value_or(posed.stance.visible);
  posed.opacity *= found->second.opacity.value_or(1);
}

glm::dvec3 Poser::ExplodedBy(size_t part, const PosedPart& posed) const {
  assets::Bounds bounds;
  for (const uint32_t number : model_.primitives_of[part]) {
    const assets::Primitive& primitive = model_.primitives[number];
    bounds.Add(primitive.geometry->bounds,
               primitive.skin ? primitive.model_from_primitive
                              : posed.model_from_part * primitive.part_from_primitive);
  }
  return bounds.empty() ? posed.offset
                        : (bounds.center() - model_.bounds.center()) * double{overrides_->explode};
}

sim::AnimatedPose Poser::Played(const sim::AnimatedPose& rest,
                                const std::vector<assets::Channel>& channels) const {
  sim::AnimatedPose stance = rest;
  for (size_t i = 0; i < clips_.size() && !channels.empty(); ++i) {
    const Playback::Layer& layer = node_.playback->layers[i];
    sim::AnimatedPose played = rest;
    for (const assets::Channel& channel : channels) {
      if (channel.clip < clips_[i].first || channel.clip >= clips_[i].second) continue;
      const double seconds = model_.clips[channel.clip].seconds;
      channel.keyframes.ApplyAt(layer.head.Within(seconds, tick_), played);
    }
    const double share = layer.ShareAt(tick_);
    stance = share < 1 ? sim::Mixed(stance, played, share) : std::move(played);
  }
  return stance;
}

template <typename T>
T Poser::Played(const T& rest, const assets::Animated<T>* animated) const {
  if (animated == nullptr || clips_.empty()) return rest;
  size_t oldest = clips_.size() - 1;
  while (oldest > 0 && node_.playback->layers[oldest].ShareAt(tick_) < 1) --oldest;
  const auto plays = [&](const assets::Channel& channel) {
    return std::any_of(&clips_[oldest], clips_.data() + clips_.size(), [&](const auto& range) {
      return channel.clip >= range.first && channel.clip < range.second;
    });
  };
  std::vector<std::vector<float>> values;
  for (const assets::AnimatedProperty& property : animated->properties)
    values.push_back(std::ranges::any_of(property.channels, plays)
                         ? Played(property.rest, property.channels).weights
                         : std::vector<float>());
  return std::ranges::all_of(values, &std::vector<float>::empty) ? rest : animated->make(values);
}

assets::Light Poser::LightOf(size_t part) const {
  return Played(model_.parts[part].light.value_or(assets::Light()),
                model_.parts[part].animated_light.get());
}

assets::ModelCamera Poser::CameraOf(size_t part) const {
  return Played(model_.parts[part].camera.value_or(assets::ModelCamera()),
                model_.parts[part].animated_camera.get());
}

assets::SurfaceRef Poser::SurfaceOf(const assets::SurfaceRef& rest) const {
  const auto found = model_.animated_surfaces.find(rest.get());
  return found == model_.animated_surfaces.end() ? rest : Played(rest, &found->second);
}

void Poser::ApplyTracks(const std::string& name, bool weights_only,
                        sim::AnimatedPose& stance) const {
  if (motion_ == nullptr) return;
  const auto tracks = motion_->tracks.find(name);
  if (tracks == motion_->tracks.end()) return;
  const double time = node_.playback->motion.At(tick_);
  for (const sim::Keyframes& keyframes : tracks->second) {
    if (!weights_only || keyframes.path == sim::Keyframes::Path::kWeights)
      keyframes.ApplyAt(time, stance);
  }
}

const assets::ModelPart* FindPart(const Record& node, const std::string& name) {
  const Drawable* body = BodyOf(node);
  if (body == nullptr) return nullptr;
  const auto found = body->model->parts_by_name.find(name);
  return found == body->model->parts_by_name.end() ? nullptr : &body->model->parts[found->second];
}

PosedPart PartAt(const Record& node, const std::string& name, uint64_t tick) {
  const Drawable& body = *BodyOf(node);
  return Poser(node, body, tick).One(body.model->parts_by_name.at(name));
}

}  // namespace scenecast::scene
