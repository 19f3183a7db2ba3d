// The parts of Scene that give its steps to relays, and that imitate another's.

#include "server/scene/commit_job.h"
#include "server/scene/durable/scene_state.h"
#include "server/scene/durable/stored_change.h"
#include "server/scene/particles/particle_plan.h"
#include "server/scene/relay/relay.h"
#include "server/scene/values.h"

namespace scenecast::scene {
namespace {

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
  const auto add_switches = [&](const ParticleSystem& system) {
    for (const ParticleSystem::Running& running : system.emitters()) {
      v1::ControlParticles& control = *effects.add_operations()->mutable_control_particles();
      control.set_id(system.id());
      control.set_emitter(running.cue.design->name);
      running.emitter.emitting() ? control.mutable_start() : control.mutable_clear();
    }
  };
  for (const auto& entry : world.of_nodes()) add_switches(entry.second);
  for (const ParticleSystem& system : world.spawned()) {
    if (system.anchor().origin == nullptr) continue;
    v1::Spawn& spawn = *effects.add_operations()->mutable_spawn_effect() = *system.anchor().origin;
    Write(system.anchor().offset, *spawn.mutable_position());
    if (!system.id().empty()) add_switches(system);
  }
  return effects;
}

}  // namespace

absl::StatusOr<std::shared_ptr<Relay>> Scene::OpenRelay() {
  auto relay = std::make_shared<Relay>(services_.limits.max_history_bytes);
  const std::lock_guard lock(commit_mutex_);
  RETURN_IF_ERROR(closed_);
  Revision all;
  all.changes.reserve(records_.size());
  for (const auto& [key, record] : records_) all.changes.push_back({key, nullptr, record});
  const Position now = position();
  relay->Add({{std::make_shared<const Revision>(std::move(all))},
              EffectsOf(particles_),
              now.tick,
              now,
              body_view_,
              {assets_.begin(), assets_.end()}});
  relays_.push_back(relay);
  return relay;
}

void Scene::RelayLocked(RevisionRef revision, const ParticlePlan& plan, uint64_t start,
                        const std::vector<std::string>& assets) {
  std::erase_if(relays_, [](const auto& relay) { return relay.expired(); });
  if (relays_.empty()) return;
  Step step{{}, EffectsOf(plan), start, PositionLocked(), body_view_, assets};
  if (revision != nullptr) step.revisions.push_back(std::move(revision));
  for (const auto& weak : relays_) {
    if (const std::shared_ptr<Relay> relay = weak.lock()) relay->Add(step);
  }
}

absl::Status Scene::StartImitating(std::shared_ptr<Original> original, Imitation first) {
  original_ = std::move(original);
  bodies_.Imitate(first.bodies);
  SceneState state{.records = std::exchange(first.changes, {})};
  RETURN_IF_ERROR(memory_.Resize(TotalsOf(state.records).EstimatedBytes()));
  *state.head.mutable_position() = ToProto(first.reached);
  RETURN_IF_ERROR(Adopt(std::move(state)));
  return Imitate(first);
}

absl::Status Scene::Imitate(const Imitation& step) {
  const std::lock_guard lock(commit_mutex_);
  RETURN_IF_ERROR(closed_);
  // Time that only passes comes before a step's start, and wakes no view.
  const bool showed =
      particles_.active() || step.bodies != body_view_ || step.reached.revision != revision_;
  if (step.start > position().tick) {
    Imitation wait;
    wait.reached.revision = revision_;
    wait.bodies = body_view_;
    RETURN_IF_ERROR(ImitateUpTo(step.start, wait));
  }
  RETURN_IF_ERROR(ImitateUpTo(step.reached.tick, step));
  if (showed || step.reached.tick > step.start) Notify(position());
  return absl::OkStatus();
}

absl::Status Scene::ImitateUpTo(uint64_t tick, const Imitation& step) {
  const uint64_t start = position().tick;
  const uint64_t ticks = tick - std::min(tick, start);
  const Position reached{epoch_, step.reached.revision, start + ticks};
  Transaction transaction(head_, ledger_, services_,
                          {reached, 0, services_.now(), connections_, undo_, checkpoints_});
  std::set<std::string> assets(step.assets.begin(), step.assets.end());
  for (const auto& [key, record] : step.changes) {
    if (record != nullptr) AddDigests(*record, head_.Find(key).get(), assets);
    transaction.Stage(key, record);
  }
  Applied applied{.edits = reached.revision != revision_, .totals = ledger_.totals()};
  *applied.response.mutable_position() = ToProto(reached);
  if (ticks > 0) applied.steps = {static_cast<double>(ticks) / kTicksPerSecond};

  // The original has kept to its limits. But it may have an effect that began before this scene
  // did, so a control or a spawn can fail here, and is then left out with the rest of its kind.
  const Limits highest = HighestLimits();
  v1::CommitRequest effects = step.effects;
  effects.add_operations()->mutable_restore_checkpoint();
  absl::StatusOr<ParticlePlan> plan;
  for (const auto unwanted : {v1::Operation::KIND_NOT_SET, v1::Operation::kControlParticles,
                              v1::Operation::kSpawnEffect}) {
    if (plan.ok()) break;
    for (v1::Operation& operation : *effects.mutable_operations()) {
      if (operation.kind_case() == unwanted) operation.mutable_restore_checkpoint();
    }
    transaction.StageEffects(effects);
    plan = PlanParticles(effects, transaction, particles_, highest, 0);
  }
  ASSIGN_OR_RETURN(applied.plan, std::move(plan));
  applied.changes = transaction.Accept();
  memory_.Force(applied.totals.EstimatedBytes());
  bodies_.Imitate(step.bodies);
  Publish(applied, {});
  for (const std::string& digest : assets) services_.assets.blobs().Expect(digest);
  const std::lock_guard lock(state_mutex_);
  assets_.merge(assets);
  return absl::OkStatus();
}

}  // namespace scenecast::scene
