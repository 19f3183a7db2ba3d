#include "server/simulation/particles/particle_system.h"

#include "server/base/telemetry/log.h"
#include "server/components/physics/collider.h"
#include "server/components/settings/settings.h"
#include "server/model/scene_clock.h"
#include "server/simulation/particles/particle_decoding.h"
#include "server/simulation/particles/particle_plan.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// A durable scene also keeps a copy of each pool, for undoing a commit.
constexpr uint64_t kBytesOfAParticle = 2 * sim::ParticlePool::kBytesEach + sizeof(sim::Sprite);
constexpr double kBriefParticleWork = 2e7;
constexpr uint64_t kTicksBetweenReports = uint64_t{10} * kTicksPerSecond;

struct ParticleSystemPlan : SystemPlan {
  // For a follower, in place of the rest.
  std::optional<SavedParticles> leaders;
  std::optional<ParticleState> restored;
  PlannedParticles particles;
  bool loading = false;
  // Its collisions could pass the limit.
  bool refusable = false;
};

bool ShowsAny(const ParticleView* view) {
  return view != nullptr && std::ranges::any_of(*view, [](const EmitterView& emitter) {
           return emitter.cloud != nullptr;
         });
}

// For what a server wrote. A scene is worth more than its particles, so it does without any that
// cannot be read.
absl::StatusOr<SavedParticles> DecodeOwn(const v1::StoredPiece& piece, const Finder& find,
                                         assets::AssetCache& cache) {
  const assets::AssetCache::Accepted accepted;
  absl::StatusOr<SavedParticles> saved = DecodeParticles(piece, find, cache, HighestLimits());
  if (saved.ok() || absl::IsUnavailable(saved.status()) || absl::IsCancelled(saved.status()))
    return saved;
  telemetry::Log(telemetry::Level::kError, "a scene's saved particles cannot be read",
                 {{"error", std::string(saved.status().message())}});
  return SavedParticles();
}

}  // namespace

bool ParticleSnapshot::LooksDifferentFrom(const SystemSnapshot& earlier) const {
  return ShowsAny(view.get()) || ShowsAny(static_cast<const ParticleSnapshot&>(earlier).view.get());
}

absl::StatusOr<std::optional<ParticleState>> ParticleSystem::StateToRestore(
    const PlanContext& context) const {
  if (context.saved == nullptr) return std::nullopt;
  const Finder find = context.transaction.lookup().find;
  if (context.loading) {
    ASSIGN_OR_RETURN(SavedParticles saved, DecodeOwn(*context.saved, find, services_.assets));
    if (!saved.state) return std::nullopt;
    ParticleWorld world(services_.limits);
    world.Reset(*std::move(saved.state));
    for (const ParticleInput& input : saved.inputs) world.Run(input);
    return world.state();
  }
  ASSIGN_OR_RETURN(SavedParticles saved,
                   DecodeParticles(*context.saved, find, services_.assets, services_.limits));
  ParticleState state = std::move(saved.state).value_or(ParticleState());
  // The nodes that it does not have keep their own.
  if (std::ranges::none_of(context.request.operations(), &v1::Operation::has_clear_scene))
    state.of_nodes.insert(world_.state().of_nodes.begin(), world_.state().of_nodes.end());
  return state;
}

absl::StatusOr<std::unique_ptr<SystemPlan>> ParticleSystem::Plan(const PlanContext& context) const {
  auto plan = std::make_unique<ParticleSystemPlan>();
  const Transaction& transaction = context.transaction;
  if (context.leader != nullptr) {
    ASSIGN_OR_RETURN(plan->leaders,
                     DecodeOwn(*context.saved, transaction.lookup().find, services_.assets));
    return plan;
  }
  plan->loading = context.loading;
  ASSIGN_OR_RETURN(plan->restored, StateToRestore(context));
  const ParticleState& before = plan->restored ? *plan->restored : world_.state();
  PlannedParticles& planned = plan->particles;
  ASSIGN_OR_RETURN(
      planned, PlanParticles(context.request, transaction, before, plan->restored.has_value(),
                             context.loading ? HighestLimits() : services_.limits, context.ticks));
  if (context.loading) ShortenPrewarming(services_.limits, planned);
  if (before.empty()) planned.plan.clears = false;
  plan->changes_state = plan->restored || !planned.plan.empty();
  // Each particle could be tested against every face. Its estimate for a tick is about the work of
  // one test.
  const Amounts& amounts = transaction.totals().amounts;
  const auto faces = static_cast<double>(amounts.Of(kColliders) + amounts.Of(kColliderTriangles));
  plan->refusable = !context.loading && planned.collides &&
                    planned.work * faces > static_cast<double>(services_.limits.max_particle_work);
  plan->lengthy = planned.work > kBriefParticleWork || plan->refusable;
  // On a realtime clock, a move is stored with the next periodic save, as the ticks around it are.
  const bool moves = before.has_emitters() && reader_.DependsOn(transaction) &&
                     (transaction.staged().contains(Key{}) ||
                      transaction.Find(Key{})->core<Settings>().manual_clock);
  plan->changes_saved_state =
      plan->changes_state || moves || (context.ticks > 0 && world_.active());
  if (planned.pooled) plan->memory_bytes = *planned.pooled * kBytesOfAParticle;
  plan->warnings = std::move(planned.warnings);
  return plan;
}

void ParticleSystem::Apply(const SystemPlan* plan, const StepContext& context) {
  const auto& own = static_cast<const ParticleSystemPlan&>(*plan);
  collision_work_ = own.refusable ? std::optional<uint64_t>(0) : std::nullopt;
  if (own.leaders) {
    follower_ = true;
    if (own.leaders->state) world_.Reset(*own.leaders->state);
    for (const ParticleInput& input : own.leaders->inputs) world_.Run(input);
    return;
  }
  if (own.restored) {
    world_.Reset(*own.restored);
    journal_.NoteReset();
    reader_.Invalidate();
    reported_skips_ = own.restored->skipped_sub_effects;
  }
  RunCommit(own.particles.plan, own.particles.own_work, context);
  if (own.loading) journal_.MarkLoaded();
}

void ParticleSystem::RunCommit(const ParticlePlan& plan, double work, const StepContext& context) {
  // Most scenes have no emitters.
  if (plan.empty() && world_.state().library == nullptr && !world_.state().has_emitters()) return;
  ParticleChanges changes{plan};
  reader_.ReadCommit(world_.state(), context, changes);
  if (changes.empty() && world_.state().has_emitters()) return;
  const ParticleInput input{context.tick, 0,
                            std::make_shared<const ParticleChanges>(std::move(changes))};
  Run(input, work);
}

void ParticleSystem::Run(const ParticleInput& input, double work) {
  const uint64_t collisions = world_.Run(input);
  journal_.Note(input, work + static_cast<double>(collisions));
  if (collision_work_) *collision_work_ += collisions;
}

absl::Status ParticleSystem::CheckWork() const {
  if (collision_work_.value_or(0) <= services_.limits.max_particle_work) return absl::OkStatus();
  return wire::InContext(
      "split the step, or give the particles a smaller collision radius or simpler colliders",
      CheckLimit(services_.limits, &Limits::max_particle_work, *collision_work_,
                 "particle-ticks of collisions in one commit"));
}

void ParticleSystem::Step(StepContext& context) {
  if (!active()) {
    if (context.nodes_moved) reader_.Invalidate();
    return;
  }
  ParticleChanges changes;
  reader_.ReadTick(world_.state(), context, changes);
  const ParticleInput input{
      context.tick, 1,
      changes.empty() ? nullptr : std::make_shared<const ParticleChanges>(std::move(changes))};
  Run(input, 0);
}

SystemSnapshotRef ParticleSystem::Snapshot() {
  const ParticleState& state = world_.state();
  if (!state.has_emitters() && state.skipped_sub_effects == 0) return empty_;
  auto snapshot = std::make_shared<ParticleSnapshot>();
  snapshot->view = world_.View();
  snapshot->skipped_sub_effects = state.skipped_sub_effects;
  snapshot->spawned = !state.spawned.empty();
  return snapshot;
}

System::Revert ParticleSystem::BackUp(const SystemPlan* plan) {
  return [this, revert = journal_.BackUp(/*likely=*/plan->lengthy)](const StepContext& context) {
    revert();
    collision_work_.reset();
    reader_.Invalidate();
    RunCommit({}, 0, context);
  };
}

void ParticleSystem::NotePublished(const Position& position) {
  collision_work_.reset();
  journal_.NotePublished();
  world_.PublishEvents(position);
  const uint64_t skipped = world_.state().skipped_sub_effects;
  if (skipped < reported_skips_) reported_skips_ = next_report_ = 0;
  if (follower_ || skipped == reported_skips_ || position.tick < next_report_) return;
  warning_ = fmt::format(
      "{} sub-effects did not play, since max_sub_emitters is {} and max_particles is {}; lower "
      "their chance or their lifespans, or raise those limits",
      skipped - std::exchange(reported_skips_, skipped), services_.limits.max_sub_emitters,
      services_.limits.max_particles);
  next_report_ = position.tick + kTicksBetweenReports;
}

void ParticleSystem::TakeWarnings(std::vector<std::string>& warnings) {
  if (warning_) warnings.push_back(*std::exchange(warning_, std::nullopt));
}

uint64_t ParticleSystem::memory_bytes() { return world_.Recount().pooled * kBytesOfAParticle; }

}  // namespace scenecast::scene
