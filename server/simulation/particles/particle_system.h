// The system of emitters and effects.
#pragma once

#include "server/simulation/particles/input_reader.h"
#include "server/simulation/particles/particle_journal.h"
#include "server/simulation/system.h"

namespace scenecast::scene {

struct ParticleSnapshot final : SystemSnapshot {
  void AddTo(Delta& delta, const Finder& /*shown*/) const override { delta.particles = view; }
  bool LooksDifferentFrom(const SystemSnapshot& earlier) const override;
  bool HasLiveState(uint64_t tick) const override {
    return spawned || (tick > 0 && view != nullptr);
  }

  // Null if there are no emitters.
  std::shared_ptr<const ParticleView> view;
  // As in ParticleCounts.
  uint64_t skipped_sub_effects = 0;
  // Some spawned effect is playing.
  bool spawned = false;
};

// A follower simulates its particles from its leader's inputs, and not from its own records.
class ParticleSystem final : public System {
 public:
  ParticleSystem(const Services& services, const BodyWorld& bodies)
      : services_(services), world_(services.limits), reader_(bodies, services.assets) {}

  ParticleWorld& world() { return world_; }

  absl::StatusOr<std::unique_ptr<SystemPlan>> Plan(const PlanContext& context) const override;
  void Apply(const SystemPlan* plan, const StepContext& context) override;
  void Step(StepContext& context) override;
  absl::Status CheckWork() const override;
  bool active() const override { return !follower_ && world_.active(); }
  SystemSnapshotRef Snapshot() override;
  Revert BackUp(const SystemPlan* plan) override;

  bool unsaved() override { return journal_.unsaved(); }
  void Save(bool everything, uint64_t /*revision*/, v1::StoredPiece& piece) override {
    journal_.Save(everything, piece);
  }
  void MarkSaved() override { journal_.MarkSaved(); }
  void Replicate(bool everything, ReplicatedSimulation& out) override {
    journal_.Replicate(everything, out.changes);
  }
  void NotePublished(const Position& position) override;
  void TakeWarnings(std::vector<std::string>& warnings) override;
  uint64_t memory_bytes() override;

 private:
  // The state that a plan puts in place of the world's, if there is one.
  absl::StatusOr<std::optional<ParticleState>> StateToRestore(const PlanContext& context) const;
  void RunCommit(const ParticlePlan& plan, double work, const StepContext& context);
  void Run(const ParticleInput& input, double work);

  const Services& services_;
  ParticleWorld world_;
  InputReader reader_;
  ParticleJournal journal_{world_, services_.limits};
  bool follower_ = false;
  // So far, of a commit that can be refused for it.
  std::optional<uint64_t> collision_work_;
  // The skipped sub-effects that it has warned of, and the first tick at which it may do so again.
  uint64_t reported_skips_ = 0;
  uint64_t next_report_ = 0;
  std::optional<std::string> warning_;
  const SystemSnapshotRef empty_ = std::make_shared<ParticleSnapshot>();
};

}  // namespace scenecast::scene
