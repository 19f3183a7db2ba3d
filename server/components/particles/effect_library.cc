#include "server/components/particles/effect_library.h"

#include <set>

#include <fmt/core.h>
#include <google/protobuf/text_format.h>

#include "scenecast/v1/scene.pb.h"
#include "server/model/field_rules.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"
#include "wire/status/spelling.h"

namespace scenecast::scene {

// The text of presets.textproto.
extern const char* const kPresetsText;

namespace {

constexpr int kMostEmitters = 64;

std::string FieldOf(const std::string& effect) {
  return fmt::format("effects[{}]", wire::Quoted(effect));
}

// Any edit to a scene's settings compiles them all again. The cache then gives the same design, so
// running emitters see no change.
absl::StatusOr<DesignRef> SharedDesign(const v1::Emitter& message, assets::AssetCache* cache) {
  const auto compile = [&] { return CompileDesign(message, cache); };
  return cache == nullptr ? compile()
                          : cache->FindOrMake<EmitterDesign>(
                                "emitter " + wire::DigestOf(message.SerializeAsString()), compile);
}

absl::StatusOr<Effect> CompileEffect(const v1::Effect& message, assets::AssetCache* cache) {
  if (message.emitters().empty() || message.emitters_size() > kMostEmitters) {
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, "emitters",
        fmt::format("has {}; it must have from 1 to {}", message.emitters_size(), kMostEmitters));
  }
  Effect effect;
  std::set<std::string> names;
  for (v1::Emitter emitter : message.emitters()) {
    const std::string field = fmt::format("emitters[{}]", effect.size());
    if (!emitter.has_duration()) emitter.set_duration(message.duration());
    if (!emitter.has_loop()) emitter.set_loop(message.loop());
    if (!names.insert(emitter.name()).second) {
      return wire::FieldError(v1::REASON_INVALID_VALUE, field + ".name",
                              fmt::format("is {}; each emitter of an effect must have its own",
                                          wire::Quoted(emitter.name())));
    }
    absl::StatusOr<DesignRef> design = SharedDesign(emitter, cache);
    if (!design.ok()) return wire::InField(field, design.status());
    effect.push_back(*std::move(design));
  }
  return effect;
}

absl::StatusOr<Effects> CompileEffects(const v1::Scene& scene, assets::AssetCache* cache) {
  Effects effects;
  for (const auto& entry : scene.effects()) effects[entry.first];
  for (auto& [name, effect] : effects) {
    RETURN_IF_ERROR(wire::InField(FieldOf(name), CheckId(name)));
    absl::StatusOr<Effect> compiled = CompileEffect(scene.effects().at(name), cache);
    if (!compiled.ok()) return wire::InField(FieldOf(name), compiled.status());
    effect = *std::move(compiled);
  }
  return effects;
}

}  // namespace

bool Ends(const Effect& effect) {
  return std::ranges::all_of(effect, [](const DesignRef& design) {
    const sim::Emission& emission = design->emission;
    if (!emission.emitting || emission.stop_after > 0) return true;
    if (emission.duration > 0) return !emission.loop;
    return emission.rate == 0 && emission.rate_over_distance == 0 &&
           std::ranges::none_of(emission.bursts,
                                [](const sim::TimedBurst& burst) { return burst.every > 0; });
  });
}

const Effects& Presets() {
  static const Effects kPresets = [] {
    v1::Scene scene;
    if (!google::protobuf::TextFormat::ParseFromString(kPresetsText, &scene) ||
        !CheckFields(scene).ok())
      std::abort();
    return CompileEffects(scene, nullptr).value();
  }();
  return kPresets;
}

absl::StatusOr<EffectLibrary> EffectLibrary::Compile(const v1::Scene& scene,
                                                     assets::AssetCache& cache) {
  EffectLibrary library;
  ASSIGN_OR_RETURN(library.own_, CompileEffects(scene, &cache));
  RETURN_IF_ERROR(library.CheckForCycles());
  for (const auto& [name, effect] : library.own_) {
    for (size_t i = 0; i < effect.size(); ++i) {
      RETURN_IF_ERROR(wire::InField(fmt::format("{}.emitters[{}]", FieldOf(name), i),
                                    library.RequireSubEmitters(*effect[i])));
    }
  }
  return library;
}

const Effect* EffectLibrary::Find(const std::string& name) const {
  if (const auto found = own_.find(name); found != own_.end()) return &found->second;
  const auto found = Presets().find(name);
  return found == Presets().end() ? nullptr : &found->second;
}

absl::StatusOr<const Effect*> EffectLibrary::Require(const std::string& field,
                                                     const std::string& name) const {
  if (const Effect* effect = Find(name)) return effect;
  wire::NearestName nearest(name);
  for (const Effects* effects : {&own_, &Presets()}) {
    for (const auto& entry : *effects) nearest.Consider(entry.first);
  }
  return wire::FieldError(
      v1::REASON_EFFECT_NOT_FOUND, field,
      fmt::format("is {}, but there is no such effect{}", wire::Quoted(name), nearest.Hint()));
}

absl::Status EffectLibrary::RequireSubEmitters(const EmitterDesign& design) const {
  for (const auto& [field, sub] : {std::pair("on_birth.effect", &design.on_birth),
                                   std::pair("on_death.effect", &design.on_death)}) {
    if (!*sub) continue;
    ASSIGN_OR_RETURN(const Effect* effect, Require(field, (*sub)->effect));
    if (Ends(*effect)) continue;
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, field,
        fmt::format("is {}, which emits for ever; a sub-effect needs a duration with no loop, a "
                    "stop_after, or only single bursts",
                    wire::Quoted((*sub)->effect)));
  }
  return absl::OkStatus();
}

// No preset has a sub-emitter, so only the scene's own can form a cycle.
absl::Status EffectLibrary::CheckForCycles() const {
  // A search in depth, with a stack of our own since a chain may be long. False is "on the stack".
  std::map<const Effect*, bool> done;
  for (const auto& root : own_) {
    // Each has the number of the next of its sub-emitters, of which an emitter has two.
    std::vector<std::pair<const Effects::value_type*, size_t>> stack;
    if (done.emplace(&root.second, false).second) stack.emplace_back(&root, 0);
    while (!stack.empty()) {
      const auto& [name, effect] = *stack.back().first;
      const size_t next = stack.back().second++;
      if (next == 2 * effect.size()) {
        done[&effect] = true;
        stack.pop_back();
        continue;
      }
      const std::optional<SubEmitter>& sub =
          next % 2 == 0 ? effect[next / 2]->on_birth : effect[next / 2]->on_death;
      const auto child = sub ? own_.find(sub->effect) : own_.end();
      if (child == own_.end()) continue;
      const auto [state, is_new] = done.emplace(&child->second, false);
      if (is_new) stack.emplace_back(&*child, 0);
      if (is_new || state->second) continue;
      return wire::FieldError(
          v1::REASON_EFFECT_CYCLE,
          fmt::format("{}.emitters[{}].on_{}.effect", FieldOf(name), next / 2,
                      next % 2 == 0 ? "birth" : "death"),
          fmt::format("is {}, which leads back here and so would spawn for ever",
                      wire::Quoted(sub->effect)));
    }
  }
  return absl::OkStatus();
}

}  // namespace scenecast::scene
