#include "server/transaction/warnings.h"

#include "server/components/cameras/camera.h"
#include "server/components/drawables/billboard.h"
#include "server/components/drawables/instance_set.h"
#include "server/components/drawables/panel.h"
#include "server/components/materials/material.h"
#include "server/components/node/placement.h"
#include "server/components/settings/settings.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

using Warnings = std::vector<std::string>;

void WarnOfFog(const std::optional<Fog>& fog, Warnings& warnings) {
  if (!fog || !fog->enabled) return;
  const bool linear = fog->mode == Fog::Mode::kLinear;
  if (linear && fog->density) warnings.emplace_back("linear fog takes near and far, not density");
  if (!linear && (fog->near || (fog->far && fog->density))) {
    warnings.emplace_back("exp and exp2 fog take either density or far, and not near");
  }
  if (fog->anisotropy && fog->scattering == 0)
    warnings.emplace_back("the fog's anisotropy has no effect without scattering");
  if (fog->height != 0 && fog->height_falloff == 0) {
    warnings.emplace_back("the fog's height has no effect without a height_falloff");
  }
}

// `own` is as it was written, and `silhouette` is its shape with the scene's default.
void WarnOfShadow(const ShadowStyle& own, bool silhouette, Warnings& warnings) {
  if (silhouette && (own.offset || own.stretch))
    warnings.emplace_back(
        "offset and stretch have no effect on a silhouette; give it a direction or a light");
  if (!silhouette && (own.softness || own.resolution))
    warnings.emplace_back(
        "softness and resolution have no effect unless the shadow's shape is silhouette");
}

void WarnOfCamera(const Camera& lens, const Settings& settings, Warnings& warnings) {
  WarnOfFog(lens.fog, warnings);
  const std::optional<Fog>& fog = lens.fog ? lens.fog : settings.fog;
  if (!fog || !fog->enabled || fog->mode != Fog::Mode::kLinear) return;
  if (fog->near.value_or(0) >= lens.far) {
    warnings.emplace_back("the fog's near is beyond this camera's far, so it sees no fog");
  } else if (fog->far.value_or(0) > lens.far) {
    warnings.emplace_back(
        "the fog's far is beyond this camera's, so things are clipped before they have faded");
  }
}

void WarnOfModel(const Drawable& body, const PartEdits* edits, Warnings& warnings) {
  if (body.up_unused)
    warnings.emplace_back("its model declares its own up axis, so up has no effect; use rotation");
  if (body.unit_unused)
    warnings.emplace_back("its model declares its own unit, so unit has no effect; use scale");
  if (body.model->primitives.empty() && body.field->name() == "mesh")
    warnings.emplace_back("its solid is empty, so it draws nothing");
  if (edits == nullptr) return;
  for (const assets::Joint& joint : body.model->joints) {
    const auto given = edits->joint_positions.find(joint.name);
    if (given != edits->joint_positions.end() &&
        (given->second < joint.lower || given->second > joint.upper))
      warnings.push_back(fmt::format("the joint {} is held within its limits, {} to {}",
                                     wire::Quoted(joint.name), joint.lower, joint.upper));
  }
}

void WarnOfNode(const Record& node, Warnings& warnings) {
  const auto& placement = node.core<Placement>();
  const Traits& traits = *placement.traits;
  if (const Drawable* body = BodyOf(node)) WarnOfModel(*body, traits.part_edits.get(), warnings);
  for (size_t i = 1; i < node.components.size(); ++i) {
    const auto* panel = dynamic_cast<const Panel*>(node.components[i].get());
    if (panel != nullptr && !panel->text.missing.empty())
      warnings.push_back("no font has a glyph for " + panel->text.missing +
                         "; give the text a font that does");
  }
  const auto* billboard = node.Find<Billboard>();
  // With another component, the rotation may be meant for that.
  if (billboard != nullptr && billboard->facing != Facing::kFixed && node.components.size() == 2 &&
      placement.rotation != glm::dquat(1, 0, 0, 0)) {
    warnings.emplace_back(
        "a billboard that faces the camera takes no rotation; use roll_degrees, or make its facing "
        "fixed");
  }
  if (node.components.size() == 1 && (traits.tint != glm::vec4(1) || traits.force_opaque)) {
    warnings.emplace_back(
        "it draws nothing, and tint and force_opaque do not pass down to its children");
  }
  if (traits.draw_group.value_or(0) > 0 && node.HasComponent("decal")) {
    warnings.emplace_back("a decal lands only on draw group 0, whatever its own group");
  }
  if (const auto* emitter = node.Find<EmitterComponent>())
    warnings.insert(warnings.end(), emitter->design->warnings.begin(),
                    emitter->design->warnings.end());
  const auto* instances = node.Find<InstanceSet>();
  if (instances != nullptr && instances->has_frames() && billboard == nullptr) {
    warnings.emplace_back("the frames of instances have no effect without a billboard");
  }
}

Warnings WarningsOn(const Key& key, const InScene& subject) {
  Warnings warnings;
  if (subject.record == nullptr) return warnings;
  const Record& record = *subject.record;
  if (key.kind == Kind::kSettings) {
    WarnOfFog(record.core<Settings>().fog, warnings);
    for (const auto& entry : record.core<Settings>().effects.own()) {
      for (const DesignRef& design : entry.second) {
        for (const std::string_view text : design->warnings) {
          if (std::ranges::count(warnings, text) == 0) warnings.emplace_back(text);
        }
      }
    }
  }
  if (key.kind == Kind::kMaterial && record.core<Material>().cutoff_unused) {
    warnings.emplace_back("alpha_cutoff has no effect while alpha_mode is opaque");
  }
  if (key.kind != Kind::kNode) return warnings;
  if (const auto* lens = record.Find<Camera>())
    WarnOfCamera(*lens, subject.settings.core<Settings>(), warnings);
  if (const auto* shadow = record.Find<GroundShadow>();
      shadow != nullptr && shadow->style.enabled) {
    const auto style = ShadowStyleOf(record, subject.settings.core<Settings>().ground_shadow);
    WarnOfShadow(shadow->style, style->silhouette.value_or(false), warnings);
  }
  WarnOfNode(record, warnings);
  return warnings;
}

}  // namespace

std::vector<std::string> NewWarnings(const Key& key, const InScene& before, const InScene& after) {
  std::vector<std::string> texts;
  const Warnings now = WarningsOn(key, after);
  const Warnings earlier = now.empty() ? Warnings() : WarningsOn(key, before);
  for (const std::string& text : now) {
    if (std::ranges::count(earlier, text) == 0) texts.push_back(Describe(key) + ": " + text);
  }
  return texts;
}

}  // namespace scenecast::scene
