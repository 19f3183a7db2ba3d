#include "server/scene/advice.h"

#include "server/scene/billboard.h"
#include "server/scene/instance_set.h"
#include "server/scene/lens.h"
#include "server/scene/look.h"
#include "server/scene/placement.h"
#include "server/scene/settings.h"

namespace scenecast::scene {
namespace {

using Advice = std::vector<std::string_view>;

void AdviseOnFog(const std::optional<Fog>& fog, Advice& advice) {
  if (!fog || !fog->enabled) return;
  const bool linear = fog->mode == Fog::Mode::kLinear;
  if (linear && fog->density) advice.emplace_back("linear fog takes near and far, not density");
  if (!linear && (fog->near || (fog->far && fog->density))) {
    advice.emplace_back("exp and exp2 fog take either density or far, and not near");
  }
  if (fog->height != 0 && fog->height_falloff == 0) {
    advice.emplace_back("the fog's height has no effect without a height_falloff");
  }
}

void AdviseOnCamera(const Lens& lens, const Settings& settings, Advice& advice) {
  AdviseOnFog(lens.fog, advice);
  const std::optional<Fog>& fog = lens.fog ? lens.fog : settings.fog;
  if (!fog || !fog->enabled || fog->mode != Fog::Mode::kLinear) return;
  if (fog->near.value_or(0) >= lens.far) {
    advice.emplace_back("the fog's near is beyond this camera's far, so it sees no fog");
  } else if (fog->far.value_or(0) > lens.far) {
    advice.emplace_back(
        "the fog's far is beyond this camera's, so things are clipped before they have faded");
  }
}

void AdviseOnNode(const Record& node, Advice& advice) {
  const auto& placement = node.core<Placement>();
  const Traits& traits = *placement.traits;
  const auto* billboard = node.Find<Billboard>();
  // With another component, the rotation may be meant for that.
  if (billboard != nullptr && billboard->facing != Facing::kFixed && node.parts.size() == 2 &&
      placement.rotation != glm::dquat(1, 0, 0, 0)) {
    advice.emplace_back(
        "a billboard that faces the camera takes no rotation; use roll_degrees, or make its facing "
        "fixed");
  }
  if (node.parts.size() == 1 && (traits.tint != glm::vec4(1) || traits.force_opaque)) {
    advice.emplace_back(
        "it draws nothing, and tint and force_opaque do not pass down to its children");
  }
  if (traits.draw_group.value_or(0) > 0 && node.HasComponent("decal")) {
    advice.emplace_back("a decal lands only on draw group 0, whatever its own group");
  }
  if (const auto* emitter = node.Find<EmitterPart>())
    std::ranges::copy(emitter->design->advice, std::back_inserter(advice));
  const auto* instances = node.Find<InstanceSet>();
  if (instances != nullptr && instances->has_frames() && billboard == nullptr) {
    advice.emplace_back("the frames of instances have no effect without a billboard");
  }
}

Advice AdviceOn(const Key& key, const InScene& subject) {
  Advice advice;
  if (subject.record == nullptr) return advice;
  const Record& record = *subject.record;
  if (key.kind == Kind::kSettings) {
    AdviseOnFog(record.core<Settings>().fog, advice);
    for (const auto& entry : record.core<Settings>().effects.own()) {
      for (const DesignRef& design : entry.second) {
        for (const std::string_view text : design->advice) {
          if (std::ranges::count(advice, text) == 0) advice.push_back(text);
        }
      }
    }
  }
  if (key.kind == Kind::kMaterial && record.core<Look>().cutoff_unused) {
    advice.emplace_back("alpha_cutoff has no effect while alpha_mode is opaque");
  }
  if (key.kind != Kind::kNode) return advice;
  if (const auto* lens = record.Find<Lens>())
    AdviseOnCamera(*lens, subject.settings.core<Settings>(), advice);
  AdviseOnNode(record, advice);
  return advice;
}

}  // namespace

std::vector<std::string> NewAdvice(const Key& key, const InScene& before, const InScene& after) {
  std::vector<std::string> texts;
  for (const std::string_view text : AdviceOn(key, after)) {
    if (std::ranges::count(AdviceOn(key, before), text) == 0)
      texts.push_back(Describe(key) + ": " + std::string(text));
  }
  return texts;
}

}  // namespace scenecast::scene
