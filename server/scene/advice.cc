#include "server/scene/advice.h"

#include "server/scene/billboard.h"
#include "server/scene/lens.h"
#include "server/scene/placement.h"
#include "server/scene/settings.h"

namespace scenecast::scene {
namespace {

using Advice = std::vector<std::string_view>;

void AdviseOnFog(const std::optional<Fog>& fog, double far_plane, Advice& advice) {
  if (!fog || !fog->enabled) return;
  const bool linear = fog->mode == Fog::Mode::kLinear;
  if (linear && fog->density) advice.emplace_back("linear fog takes near and far, not density");
  if (!linear && (fog->near || (fog->far && fog->density))) {
    advice.emplace_back("exp and exp2 fog take either density or far, and not near");
  }
  if (fog->height != 0 && fog->height_falloff == 0) {
    advice.emplace_back("the fog's height has no effect without a height_falloff");
  }
  if (linear && fog->far.value_or(0) > far_plane) {
    advice.emplace_back(
        "the fog's far is beyond the camera's, so things are clipped before they have faded");
  }
}

Advice AdviceOn(const Key& key, const Record& record) {
  Advice advice;
  if (key.kind == Kind::kSettings) AdviseOnFog(record.core<Settings>().fog, HUGE_VAL, advice);
  if (key.kind != Kind::kNode) return advice;
  if (const auto* lens = record.Find<Lens>()) AdviseOnFog(lens->fog, lens->far, advice);
  const auto* billboard = record.Find<Billboard>();
  // With another component, the rotation may be meant for that.
  if (billboard != nullptr && billboard->facing != Facing::kFixed && record.parts.size() == 2 &&
      record.core<Placement>().rotation != glm::dquat(1, 0, 0, 0)) {
    advice.emplace_back(
        "a billboard that faces the camera takes no rotation; use roll_degrees, or make its facing "
        "fixed");
  }
  return advice;
}

}  // namespace

std::vector<std::string> NewAdvice(const Key& key, const Record* before, const Record& after) {
  std::vector<std::string> texts;
  for (const std::string_view text : AdviceOn(key, after)) {
    if (before != nullptr && std::ranges::count(AdviceOn(key, *before), text) > 0) continue;
    texts.push_back(Describe(key) + ": " + std::string(text));
  }
  return texts;
}

}  // namespace scenecast::scene
