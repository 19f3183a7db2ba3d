#include "server/simulation/simulation.h"

#include "server/base/call/call_scope.h"
#include "server/simulation/system_list.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {

Simulation::Simulation(const Services& services)
    : systems_(NewSystems(services)), bytes_(systems_.size()) {}

absl::StatusOr<SimulationPlan> Simulation::Plan(const PlanContext& context) const {
  SimulationPlan plan;
  for (const auto& system : systems_) {
    ASSIGN_OR_RETURN(plan.systems.emplace_back(), system->Plan(context));
  }
  return plan;
}

void Simulation::ForEachSystem(const Span& span,
                               absl::FunctionRef<void(size_t, StepContext&)> visit) const {
  const Finder shown = [&](const Key& key) {
    RecordRef record = span.written(key);
    for (size_t i = 0; record != nullptr && i < systems_.size(); ++i)
      record = systems_[i]->Shown(key, record);
    return record;
  };
  StepContext context{span.written,       shown,         span.published, span.start,
                      span.last_revision, span.revision, span.changes};
  for (size_t i = 0; i < systems_.size(); ++i) visit(i, context);
}

void Simulation::Apply(const SimulationPlan& plan, const Span& span) {
  ForEachSystem(
      span, [&](size_t i, const StepContext& context) { systems_[i]->Apply(plan.Of(i), context); });
}

void Simulation::Step(const Span& span) {
  for (uint64_t tick = span.start + 1; tick <= span.end && active() && CheckStep().ok(); ++tick) {
    ForEachSystem(span, [&](size_t i, StepContext& context) {
      context.tick = tick;
      systems_[i]->Step(context);
    });
  }
}

absl::Status Simulation::CheckStep() const {
  for (const auto& system : systems_) RETURN_IF_ERROR(system->CheckWork());
  return CheckCancelled();
}

bool Simulation::active() const { return std::ranges::any_of(systems_, &System::active); }

SimulationSnapshot Simulation::Snapshot() {
  SimulationSnapshot snapshot;
  for (const auto& system : systems_) snapshot.systems.push_back(system->Snapshot());
  return snapshot;
}

std::function<void(const Simulation::Span&)> Simulation::BackUp(const SimulationPlan& plan) {
  std::vector<System::Revert> reverts(systems_.size());
  for (size_t i = 0; i < systems_.size(); ++i) reverts[i] = systems_[i]->BackUp(plan.Of(i));
  return [this, reverts = std::move(reverts)](const Span& span) {
    ForEachSystem(span, [&](size_t i, const StepContext& context) { reverts[i](context); });
  };
}

bool Simulation::unsaved() { return std::ranges::any_of(systems_, &System::unsaved); }

v1::StoredPiece Simulation::Save(bool everything, uint64_t revision) {
  v1::StoredPiece piece;
  for (const auto& system : systems_) system->Save(everything, revision, piece);
  return piece;
}

void Simulation::MarkSaved() {
  for (const auto& system : systems_) system->MarkSaved();
}

ReplicatedSimulation Simulation::Replicate(bool everything) {
  ReplicatedSimulation out;
  for (const auto& system : systems_) system->Replicate(everything, out);
  return out;
}

void Simulation::NotePublished(const Position& position) {
  for (const auto& system : systems_) system->NotePublished(position);
}

std::vector<std::string> Simulation::TakeWarnings() {
  std::vector<std::string> warnings;
  for (const auto& system : systems_) system->TakeWarnings(warnings);
  return warnings;
}

uint64_t Simulation::BytesWith(const SimulationPlan& plan) const {
  uint64_t sum = 0;
  for (size_t i = 0; i < bytes_.size(); ++i)
    sum += plan.Of(i) == nullptr ? bytes_[i] : plan.Of(i)->memory_bytes.value_or(bytes_[i]);
  return sum;
}

void Simulation::Reserve(const SimulationPlan& plan) {
  for (size_t i = 0; i < bytes_.size(); ++i) {
    if (plan.Of(i) != nullptr) bytes_[i] = plan.Of(i)->memory_bytes.value_or(bytes_[i]);
  }
}

void Simulation::RecountBytes() {
  for (size_t i = 0; i < bytes_.size(); ++i) bytes_[i] = systems_[i]->memory_bytes();
}

}  // namespace scenecast::scene
