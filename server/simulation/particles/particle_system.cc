#include "server/simulation/particles/particle_system.h"

#include "server/model/values.h"
#include "server/simulation/particles/particle_plan.h"

namespace scenecast::scene {
namespace {

constexpr uint64_t kBytesOfAParticle = sim::ParticlePool::kBytesEach + sizeof(sim::Sprite);
constexpr double kBriefParticleWork = 2e7;

struct ParticleSystemPlan : SystemPlan {
  ParticlePlan particles;
  // What a follower's plan points into.
  v1::CommitRequest leaders_effects;
};

bool ShowsAny(const ParticleView* view) {
  return view != nullptr && std::ranges::any_of(*view, [](const EmitterView& emitter) {
           return emitter.cloud != nullptr;
         });
}

// The leader has kept to its limits. But it may have an effect that began before the follower did,
// so a control or a spawn can fail here, and is then left out with the rest of its kind.
absl::StatusOr<ParticlePlan> PlanAsFollower(v1::CommitRequest& effects,
                                            const Transaction& transaction,
                                            const ParticleWorld& world) {
  // Errors need an operation to name, and this kind does nothing to particles.
  effects.add_operations()->mutable_restore_checkpoint();
  absl::StatusOr<ParticlePlan> plan;
  for (const auto unwanted : {v1::Operation::KIND_NOT_SET, v1::Operation::kControlParticles,
                              v1::Operation::kSpawnEffect}) {
    if (plan.ok()) break;
    for (v1::Operation& operation : *effects.mutable_operations()) {
      if (operation.kind_case() == unwanted) operation.mutable_restore_checkpoint();
    }
    plan = PlanParticles(effects, transaction, world, HighestLimits(), 0);
  }
  return plan;
}

v1::CommitRequest EffectsOf(const ParticlePlan& plan) {
  v1::CommitRequest effects;
  if (plan.clears) effects.add_operations()->mutable_clear_scene();
  for (const ParticlePlan::Action& action : plan.actions) {
    v1::Operation& operation = *effects.add_operations();
    if (action.spawn == nullptr) {
      *operation.mutable_control_particles() = *action.control;
    } else {
      *operation.mutable_spawn_effect() = *action.spawn;
      operation.mutable_spawn_effect()->set_seed(action.seed);
    }
  }
  return effects;
}

// What makes a new world, with the same nodes, emit as this one does.
v1::CommitRequest EffectsOf(const ParticleWorld& world) {
  v1::CommitRequest effects;
  const auto add_switches = [&](const EmitterGroup& group) {
    for (const EmitterGroup::Running& running : group.emitters()) {
      v1::ControlParticles& control = *effects.add_operations()->mutable_control_particles();
      control.set_id(group.id());
      control.set_emitter(running.spec.design->name);
      running.emitter.emitting() ? control.mutable_start() : control.mutable_clear();
    }
  };
  for (const auto& entry : world.of_nodes()) add_switches(entry.second);
  for (const EmitterGroup& group : world.spawned()) {
    if (group.anchor().origin == nullptr) continue;
    v1::Spawn& spawn = *effects.add_operations()->mutable_spawn_effect() = *group.anchor().origin;
    Write(group.anchor().offset, *spawn.mutable_position());
    if (!group.id().empty()) add_switches(group);
  }
  return effects;
}

}  // namespace

bool ParticleSnapshot::LooksDifferentFrom(const SystemSnapshot& earlier) const {
  return ShowsAny(view.get()) || ShowsAny(static_cast<const ParticleSnapshot&>(earlier).view.get());
}

absl::StatusOr<std::unique_ptr<SystemPlan>> ParticleSystem::Plan(const PlanContext& context) const {
  auto plan = std::make_unique<ParticleSystemPlan>();
  ParticlePlan& particles = plan->particles;
  if (context.loading) {
    ASSIGN_OR_RETURN(
        particles, PlanParticles(context.request, context.transaction, world_, HighestLimits(), 0));
    ShortenPrewarming(limits_, particles);
  } else if (context.leader != nullptr) {
    plan->leaders_effects = context.leader->effects;
    ASSIGN_OR_RETURN(particles, PlanAsFollower(plan->leaders_effects, context.transaction, world_));
  } else {
    ASSIGN_OR_RETURN(particles, PlanParticles(context.request, context.transaction, world_, limits_,
                                              context.ticks));
  }
  plan->changes_state = particles.clears || !particles.nodes.empty() || !particles.actions.empty();
  plan->lengthy = particles.work > kBriefParticleWork;
  if (particles.pooled) plan->memory_bytes = *particles.pooled * kBytesOfAParticle;
  plan->warnings = std::move(particles.warnings);
  return plan;
}

void ParticleSystem::Apply(const SystemPlan* plan, const StepContext& context) {
  world_.Apply(static_cast<const ParticleSystemPlan&>(*plan).particles, {context.shown},
               context.tick);
}

void ParticleSystem::Step(StepContext& context) {
  if (context.nodes_moved) world_.Follow(context.shown, context.tick);
  if (world_.active()) world_.Step(context.tick);
}

SystemSnapshotRef ParticleSystem::Snapshot() {
  std::shared_ptr<const ParticleView> view = world_.View();
  return view == nullptr ? empty_ : std::make_shared<ParticleSnapshot>(std::move(view));
}

System::Revert ParticleSystem::BackUp(const SystemPlan* /*plan*/) {
  return [this, backup = world_.BackUp()](const StepContext&) mutable {
    world_.Revert(std::move(backup));
  };
}

void ParticleSystem::Replicate(const SystemPlan* plan, ReplicatedSimulation& out) {
  if (plan != nullptr)
    out.effects = EffectsOf(static_cast<const ParticleSystemPlan&>(*plan).particles);
}

void ParticleSystem::ReplicateAll(ReplicatedSimulation& out) { out.effects = EffectsOf(world_); }

uint64_t ParticleSystem::memory_bytes() { return world_.pooled() * kBytesOfAParticle; }

}  // namespace scenecast::scene
