#include "server/simulation/particles/particle_plan.h"

#include <fmt/core.h>

#include "server/components/settings/settings.h"
#include "server/model/scene_clock.h"
#include "server/model/values.h"
#include "server/simulation/particles/particle_cost.h"
#include "server/transaction/operation_errors.h"
#include "server/transaction/operations.h"
#include "wire/status/spelling.h"

namespace scenecast::scene {
namespace {

constexpr size_t kMostWarnings = 32;
// Of work: a control searches the scene's systems.
constexpr double kControlWork = 5000;

EmitterGroup::Anchor AnchorOf(const v1::Spawn& spawn, UpAxis up) {
  EmitterGroup::Anchor anchor{.node = spawn.follow(),
                              .offset = ToGlm(spawn.position()),
                              .rotation = glm::dquat(1, 0, 0, 0)};
  if (spawn.has_rotation()) anchor.rotation = ToRotation(spawn.rotation());
  if (spawn.has_aim()) anchor.rotation = glm::dquat(up.direction(), Normalized(ToGlm(spawn.aim())));
  if (spawn.has_layers()) anchor.layers = spawn.layers();
  return anchor;
}

// `node` is the one that they follow, or null.
absl::Status CheckSurface(const std::string& field, const EmitterSpecs& specs, const Record* node) {
  if ((node != nullptr && BodyOf(*node) != nullptr) ||
      std::ranges::none_of(specs, [](const auto& spec) { return spec.design->launch.on_surface; }))
    return absl::OkStatus();
  return wire::FieldError(v1::REASON_MISSING_COMPONENT, field,
                          "must have a mesh or a model, since an emitter's zone is its surface");
}

class Planner {
 public:
  Planner(const v1::CommitRequest& request, const Transaction& transaction,
          const ParticleState& before, bool restored, const Limits& limits, uint64_t ticks)
      : request_(request),
        transaction_(transaction),
        before_(before),
        restored_(restored),
        scene_(transaction.lookup()),
        library_(scene_.find(Key{})->core<Settings>().effects),
        ticks_(ticks),
        cost_(limits, library_, ticks) {
    plan_.clears =
        !restored && std::ranges::any_of(request.operations(), &v1::Operation::has_clear_scene);
  }

  absl::StatusOr<PlannedParticles> Run() && {
    RETURN_IF_ERROR(PlanNodes());
    const std::vector<int> operations = OperationsSinceClear(
        request_, {v1::Operation::kSpawnEffect, v1::Operation::kControlParticles});
    const bool effects_changed = restored_ || transaction_.staged().contains(Key{});
    if (plan_.nodes.empty() && operations.empty() && ticks_ == 0 && !effects_changed)
      return std::move(planned_);
    NoteSpawned();
    for (const int index : operations) {
      const v1::Operation& operation = request_.operations(index);
      RETURN_IF_ERROR(InOperation(request_, index,
                                  operation.has_spawn_effect()
                                      ? PlanSpawn(operation.spawn_effect())
                                      : PlanControl(operation.control_particles())));
      // Each spawn is kept until the commit ends, so stop as soon as they are too many.
      if (plan_.actions.size() % 1024 == 0) RETURN_IF_ERROR(ParticleCost(cost_).Check());
    }
    planned_.own_work = cost_.work();
    CountWhatRemains();
    RETURN_IF_ERROR(cost_.Check());
    planned_.pooled = cost_.particles();
    planned_.work = cost_.work();
    planned_.collides = cost_.collides();
    return std::move(planned_);
  }

 private:
  const EmitterGroup* GroupOfNode(const std::string& id) const {
    const auto found = before_.of_nodes.find(id);
    return plan_.clears || found == before_.of_nodes.end() ? nullptr : &found->second;
  }

  // `node` is null if it is gone.
  absl::StatusOr<EmitterSpecs> SpecsOfNode(const std::string& id, const Record* node) const {
    EmitterSpecs specs;
    if (node == nullptr) return specs;
    if (const auto* part = node->Find<EffectComponent>()) {
      ASSIGN_OR_RETURN(const Effect* effect, library_.Require("node.effect.name", part->name));
      AddSpecs(
          *effect,
          {nullptr, part->name, {part->seed.value_or(SeedOf(id)), part->scale}, part->time_scale},
          specs);
    }
    if (const auto* part = node->Find<EmitterComponent>()) {
      RETURN_IF_ERROR(wire::InField("node.emitter", library_.RequireSubEmitters(*part->design)));
      specs.push_back({part->design, "", {part->design->seed.value_or(SeedOf(id))}});
    }
    RETURN_IF_ERROR(CheckSurface("node", specs, node));
    return specs;
  }

  absl::Status PlanNodes() {
    // In order of ID, so that the same commit always gets the same error.
    std::map<std::string, const Transaction::Staged*> written;
    for (const auto& [key, staged] : transaction_.staged()) {
      if (key.kind != Kind::kNode) continue;
      const Record* node = staged.after.get();
      if (GroupOfNode(key.id) != nullptr ||
          (node != nullptr && (node->HasComponent("emitter") || node->HasComponent("effect")))) {
        written[key.id] = &staged;
      }
    }
    for (const auto& [id, staged] : written) {
      absl::StatusOr<EmitterSpecs> specs = SpecsOfNode(id, staged->after.get());
      RETURN_IF_ERROR(InOperation(request_, staged->operation, id, specs.status()));
      PlanNode(id, *std::move(specs),
               !restored_ && staged->before != nullptr && staged->after != nullptr &&
                   staged->before->history.created() != staged->after->history.created());
    }
    const auto settings = transaction_.staged().find(Key{});
    const bool new_settings = settings != transaction_.staged().end();
    if (!restored_ && (!new_settings || plan_.clears)) return absl::OkStatus();
    for (const auto& entry : before_.of_nodes) {
      if (written.contains(entry.first)) continue;
      absl::StatusOr<EmitterSpecs> specs =
          SpecsOfNode(entry.first, scene_.find({Kind::kNode, entry.first}).get());
      if (!specs.ok() && new_settings &&
          wire::ToError(specs.status()).reason() != v1::REASON_MISSING_COMPONENT) {
        return InOperation(
            request_, settings->second.operation,
            wire::Error(v1::REASON_IN_USE,
                        fmt::format("node {} still plays an effect that this removes or "
                                    "makes endless; change or clear that too",
                                    wire::Quoted(entry.first))));
      }
      RETURN_IF_ERROR(specs.status());
      PlanNode(entry.first, *std::move(specs), false);
    }
    return absl::OkStatus();
  }

  void PlanNode(const std::string& id, EmitterSpecs specs, bool replaced) {
    const EmitterGroup* group = replaced ? nullptr : GroupOfNode(id);
    if (group != nullptr && group->specs() == specs) return;
    for (const EmitterSpec& spec : specs) {
      // One that goes on playing is prewarmed too, whenever the scene is copied.
      const EmitterSpec* playing = group == nullptr ? nullptr : group->Playing(spec);
      if (playing == nullptr || playing->design != spec.design) cost_.AddStart(spec);
    }
    plan_.nodes[id] = {std::move(specs), replaced};
  }

  void NoteSpawned() {
    if (plan_.clears) return;
    spawn_count_ = before_.spawn_count;
    for (const EmitterGroup& group : before_.spawned) {
      const std::string& node = group.anchor().node;
      if (node.empty() || scene_.find({Kind::kNode, node}) != nullptr)
        spawned_.emplace(group.id(), group.specs());
    }
  }

  absl::Status PlanSpawn(const v1::Spawn& spawn) {
    ASSIGN_OR_RETURN(const Effect* effect, library_.Require("effect", spawn.effect()));
    if (spawn.has_aim() && spawn.has_rotation())
      return wire::FieldError(v1::REASON_INVALID_VALUE, "aim",
                              "is set with rotation; give only one");
    if (!spawn.follow().empty())
      RETURN_IF_ERROR(scene_.Require("follow", {Kind::kNode, spawn.follow()}).status());
    const std::string& id = spawn.id();
    if (!id.empty()) RETURN_IF_ERROR(CheckId(id));
    if (id.empty() && spawn.follow().empty() && !Ends(*effect) &&
        planned_.warnings.size() < kMostWarnings) {
      planned_.warnings.push_back(
          fmt::format("{} emits for ever, and with no id only clearing the scene can end it",
                      wire::Quoted(spawn.effect())));
    }
    if (!id.empty() && (spawned_.contains(id) || scene_.find({Kind::kNode, id}) != nullptr)) {
      return wire::FieldError(
          v1::REASON_ALREADY_EXISTS, "id",
          fmt::format("is {}, which a node or a living effect has", wire::Quoted(id)));
    }
    const uint32_t seed = spawn.has_seed() ? spawn.seed()
                          : id.empty()     ? sim::Derive(1, spawn_count_)
                                           : SeedOf(id);
    ++spawn_count_;
    EmitterSpecs specs;
    AddSpecs(*effect,
             {nullptr,
              spawn.effect(),
              {seed, spawn.has_scale() ? spawn.scale() : 1},
              spawn.has_time_scale() ? spawn.time_scale() : 1},
             specs);
    RETURN_IF_ERROR(
        CheckSurface("follow", specs, scene_.find({Kind::kNode, spawn.follow()}).get()));
    for (const EmitterSpec& spec : specs) cost_.AddStart(spec);
    spawned_.emplace(id, specs);
    plan_.actions.emplace_back(
        ParticlePlan::Spawn{id, AnchorOf(spawn, library_.up()), std::move(specs)});
    return absl::OkStatus();
  }

  // Those that the node will play. Empty if there are none.
  EmitterSpecs FinalSpecsOf(const std::string& node) const {
    if (const auto found = plan_.nodes.find(node); found != plan_.nodes.end())
      return found->second.specs;
    const EmitterGroup* group = GroupOfNode(node);
    return group == nullptr ? EmitterSpecs() : group->specs();
  }

  absl::Status PlanControl(const v1::ControlParticles& control) {
    const std::string& id = control.id();
    RETURN_IF_ERROR(CheckId(id));
    if (control.action_case() == v1::ControlParticles::ACTION_NOT_SET) {
      return wire::FieldError(
          v1::REASON_INVALID_VALUE, "action",
          "is missing; give one of start, stop, burst, clear, move, jump and kill");
    }
    cost_.AddWork(kControlWork);
    EmitterSpecs specs = FinalSpecsOf(id);
    const auto spawned = spawned_.find(id);
    if (!specs.empty() && control.has_kill()) {
      return wire::FieldError(v1::REASON_INVALID_VALUE, "id",
                              "is a node's; delete the node, or clear its emitter or effect");
    }
    if (specs.empty() && spawned == spawned_.end()) return NoSuchTarget(control);
    if (specs.empty()) specs = spawned->second;
    if (control.has_emitter()) RETURN_IF_ERROR(KeepNamed(control, specs));
    for (const EmitterSpec& spec : specs) cost_.AddBurst(spec, control.burst());
    if (control.has_kill()) spawned_.erase(spawned);
    plan_.actions.emplace_back(control);
    return absl::OkStatus();
  }

  absl::Status NoSuchTarget(const v1::ControlParticles& control) {
    const std::string id = wire::Quoted(control.id());
    if (scene_.find({Kind::kNode, control.id()}) != nullptr) {
      return wire::FieldError(v1::REASON_MISSING_COMPONENT, "id",
                              fmt::format("is {}, which has no emitter or effect", id));
    }
    if (!control.has_stop() && !control.has_clear() && !control.has_kill()) {
      return wire::FieldError(v1::REASON_EFFECT_NOT_FOUND, "id",
                              fmt::format("is {}, which is no node and no living effect", id));
    }
    if (planned_.warnings.size() < kMostWarnings)
      planned_.warnings.push_back(
          fmt::format("{} is no node and no living effect; it may have finished", id));
    // Its sub-effects may still be playing.
    if (control.has_kill()) plan_.actions.emplace_back(control);
    return absl::OkStatus();
  }

  static absl::Status KeepNamed(const v1::ControlParticles& control, EmitterSpecs& specs) {
    if (control.has_move() || control.has_jump() || control.has_kill()) {
      return wire::FieldError(v1::REASON_INVALID_VALUE, "emitter",
                              "is set; move, jump and kill are for all the emitters");
    }
    wire::NearestName nearest(control.emitter());
    for (const EmitterSpec& spec : specs) nearest.Consider(spec.design->name);
    std::erase_if(specs,
                  [&](const EmitterSpec& spec) { return spec.design->name != control.emitter(); });
    if (!specs.empty()) return absl::OkStatus();
    return wire::FieldError(v1::REASON_INVALID_VALUE, "emitter",
                            fmt::format("is {}, which is not the name of one{}",
                                        wire::Quoted(control.emitter()), nearest.Hint()));
  }

  void CountWhatRemains() {
    const auto add = [&](const EmitterSpecs& specs) {
      for (const EmitterSpec& spec : specs) cost_.AddRunning(spec);
    };
    for (const auto& entry : plan_.nodes) add(entry.second.specs);
    for (const auto& entry : spawned_) add(entry.second);
    for (const auto& entry : library_.own()) {
      for (const DesignRef& design : entry.second) cost_.AddTexture(*design);
    }
    if (plan_.clears) return;
    for (const auto& [id, group] : before_.of_nodes) {
      if (!plan_.nodes.contains(id)) add(group.specs());
    }
    for (const EmitterGroup& group : before_.sub_effects) {
      for (const EmitterGroup::Running& running : group.emitters())
        cost_.AddSubEmitter(running.spec);
    }
  }

  const v1::CommitRequest& request_;
  const Transaction& transaction_;
  const ParticleState& before_;
  const bool restored_{};
  const Lookup scene_{};
  const EffectLibrary& library_;
  const uint64_t ticks_{};
  ParticleCost cost_;
  PlannedParticles planned_;
  ParticlePlan& plan_ = planned_.plan;
  // As the operations so far leave them. Many may have the empty ID.
  std::multimap<std::string, EmitterSpecs> spawned_;
  uint64_t spawn_count_ = 0;
};

}  // namespace

absl::StatusOr<PlannedParticles> PlanParticles(const v1::CommitRequest& request,
                                               const Transaction& transaction,
                                               const ParticleState& before, bool restored,
                                               const Limits& limits, uint64_t ticks) {
  return Planner(request, transaction, before, restored, limits, ticks).Run();
}

void ShortenPrewarming(const Limits& limits, PlannedParticles& planned) {
  const auto most = static_cast<double>(limits.max_particle_work);
  if (planned.work <= most) return;
  ParticlePlan& plan = planned.plan;
  // No commit could have made this state, so there is none to match, and it may as well be quick.
  constexpr double kShareOfLimit = 1.0 / 64;
  const EffectLibrary none;
  for (plan.most_prewarm_seconds = 64; plan.most_prewarm_seconds * kTicksPerSecond >= 1;
       plan.most_prewarm_seconds /= 2) {
    ParticleCost cost(limits, none, 0);
    for (const auto& [id, change] : plan.nodes) {
      for (const EmitterSpec& spec : change.specs) cost.AddStart(spec, plan.most_prewarm_seconds);
    }
    if (cost.work() <= kShareOfLimit * most) return;
  }
}

}  // namespace scenecast::scene
