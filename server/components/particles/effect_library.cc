#include "server/components/particles/effect_library.h"

#include <set>

#include <fmt/core.h>
#include <google/protobuf/text_format.h>

#include "scenecast/v1/scene.pb.h"
#include "server/model/field_rules.h"
#include "server/model/values.h"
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
    // Any edit to a scene's settings compiles them all again, and running emitters must see no
    // change.
    absl::StatusOr<DesignRef> design =
        cache != nullptr ? SharedDesign(emitter, *cache) : CompileDesign(emitter, nullptr);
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

// Turns each vector in it from axes whose up is Y.
void TurnToZUp(google::protobuf::Message& message) {
  const auto& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const auto* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (field->is_repeated()) {
      for (int i = 0; i < reflection.FieldSize(message, field); ++i)
        TurnToZUp(*reflection.MutableRepeatedMessage(&message, field, i));
    } else if (auto* vector = dynamic_cast<v1::Vec3*>(reflection.MutableMessage(&message, field))) {
      const glm::dvec3 turned = UpAxis{true}.FromUpright(ToGlm(*vector));
      Write(field->name() == "size" ? glm::abs(turned) : turned, *vector);
    } else {
      TurnToZUp(*reflection.MutableMessage(&message, field));
    }
  }
}

Effects CompilePresets(UpAxis up) {
  v1::Scene scene;
  if (!google::protobuf::TextFormat::ParseFromString(kPresetsText, &scene) ||
      !CheckFields(scene).ok())
    std::abort();
  for (auto& entry : *scene.mutable_effects()) {
    for (int i = 0; up.z && i < entry.second.emitters_size(); ++i) {
      v1::Emitter& emitter = *entry.second.mutable_emitters(i);
      TurnToZUp(emitter);
      // No preset has a `velocity_z`, or a `rotation`.
      emitter.set_allocated_velocity_z(emitter.release_velocity_y());
      emitter.set_upright(v1::UP_AXIS_Z);
    }
  }
  return CompileEffects(scene, nullptr).value();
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

const Effects& Presets(UpAxis up) {
  static const std::array<Effects, 2> kPresets = {CompilePresets({}), CompilePresets({true})};
  return kPresets.at(up.z ? 1 : 0);
}

absl::StatusOr<EffectLibrary> EffectLibrary::Compile(const v1::Scene& scene,
                                                     assets::AssetCache& cache) {
  EffectLibrary library;
  library.up_ = UpAxis::Of(scene.up());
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
  const auto found = Presets(up_).find(name);
  return found == Presets(up_).end() ? nullptr : &found->second;
}

absl::StatusOr<const Effect*> EffectLibrary::Require(const std::string& field,
                                                     const std::string& name) const {
  if (const Effect* effect = Find(name)) return effect;
  wire::NearestName nearest(name);
  for (const Effects* effects : {&own_, &Presets(up_)}) {
    for (const auto& entry : *effects) nearest.Consider(entry.first);
  }
  return wire::FieldError(
      v1::REASON_EFFECT_NOT_FOUND, field,
      fmt::format("is {}, but there is no such effect{}", wire::Quoted(name), nearest.Hint()));
}

absl::Status EffectLibrary::RequireSubEmitters(const EmitterDesign& design) const {
  for (size_t i = 0; i < design.sub_emitters.size(); ++i) {
    const std::optional<SubEmitter>& sub = design.sub_emitters[i];
    if (!sub) continue;
    const std::string field = fmt::format("{}.effect", kSubEmitterFields[i]);
    ASSIGN_OR_RETURN(const Effect* effect, Require(field, sub->effect));
    if (Ends(*effect)) continue;
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, field,
        fmt::format("is {}, which emits for ever; a sub-effect needs a duration with no loop, a "
                    "stop_after, or only single bursts",
                    wire::Quoted(sub->effect)));
  }
  return absl::OkStatus();
}

// No preset has a sub-emitter, so only the scene's own can form a cycle.
absl::Status EffectLibrary::CheckForCycles() const {
  // A search in depth, with a stack of our own since a chain may be long. False is "on the stack".
  constexpr size_t kEach = kSubEmitterFields.size();
  std::map<const Effect*, bool> done;
  for (const auto& root : own_) {
    // Each has the number of the next of its sub-emitters.
    std::vector<std::pair<const Effects::value_type*, size_t>> stack;
    if (done.emplace(&root.second, false).second) stack.emplace_back(&root, 0);
    while (!stack.empty()) {
      const auto& [name, effect] = *stack.back().first;
      const size_t next = stack.back().second++;
      if (next == kEach * effect.size()) {
        done[&effect] = true;
        stack.pop_back();
        continue;
      }
      const std::optional<SubEmitter>& sub = effect[next / kEach]->sub_emitters[next % kEach];
      const auto child = sub ? own_.find(sub->effect) : own_.end();
      if (child == own_.end()) continue;
      const auto [state, is_new] = done.emplace(&child->second, false);
      if (is_new) stack.emplace_back(&*child, 0);
      if (is_new || state->second) continue;
      return wire::FieldError(
          v1::REASON_EFFECT_CYCLE,
          fmt::format("{}.emitters[{}].{}.effect", FieldOf(name), next / kEach,
                      kSubEmitterFields[next % kEach]),
          fmt::format("is {}, which leads back here and so would spawn for ever",
                      wire::Quoted(sub->effect)));
    }
  }
  return absl::OkStatus();
}

}  // namespace scenecast::scene
