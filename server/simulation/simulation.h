// All of one scene's systems, run together.
#pragma once

#include <absl/functional/function_ref.h>

#include "server/simulation/simulation_snapshot.h"

namespace scenecast::scene {

struct SimulationPlan {
  bool Any(bool SystemPlan::*flag) const {
    return std::ranges::any_of(systems,
                               [&](const auto& plan) { return plan != nullptr && *plan.*flag; });
  }
  const SystemPlan* Of(size_t system) const {
    return system < systems.size() ? systems[system].get() : nullptr;
  }

  // In the order of the systems. It is empty where there is no commit.
  absl::InlinedVector<std::unique_ptr<SystemPlan>, 4> systems;
};

// Not thread-safe. Its functions are as in System.
class Simulation {
 public:
  // What to take the systems through.
  struct Span {
    // As in StepContext.
    const Finder& written;
    const Finder& published;
    uint64_t last_revision = 0;
    uint64_t revision = 0;
    std::span<const RecordChange> changes;
    // The tick that the scene is at, and the one to go to.
    uint64_t start = 0;
    uint64_t end = 0;
  };

  explicit Simulation(const Services& services);

  template <typename Wanted>
  Wanted& Get() {
    return FindByType<Wanted>(systems_);
  }

  absl::StatusOr<SimulationPlan> Plan(const PlanContext& context) const;
  void Apply(const SimulationPlan& plan, const Span& span);
  // It stops early once no system is active, or once CheckStep fails.
  void Step(const Span& span);
  // Fails if the call is cancelled, or a system has had too much work.
  absl::Status CheckStep() const;
  bool active() const;
  SimulationSnapshot Snapshot();
  std::function<void(const Span&)> BackUp(const SimulationPlan& plan);

  bool unsaved();
  v1::StoredPiece Save(bool everything, uint64_t revision);
  void MarkSaved();
  ReplicatedSimulation Replicate(bool everything);
  void NotePublished(const Position& position);
  std::vector<std::string> TakeWarnings();

  // The systems' memory, with that of the plans that were reserved for, and of this one.
  uint64_t BytesWith(const SimulationPlan& plan) const;
  void Reserve(const SimulationPlan& plan);
  // Forgets the plans, and counts what the systems hold.
  void RecountBytes();

 private:
  void ForEachSystem(const Span& span, absl::FunctionRef<void(size_t, StepContext&)> visit) const;

  const std::vector<std::unique_ptr<System>> systems_;
  std::vector<uint64_t> bytes_;
};

}  // namespace scenecast::scene
