#include "server/simulation/particles/particle_journal.h"

#include "server/simulation/particles/particle_encoding.h"

namespace scenecast::scene {
namespace {

// Of plain particles. Writing a state then costs about a tenth of what the steps between two do.
constexpr double kTicksBetweenStates = 4096;
// It takes far less to simulate. But a state is smaller than a long log of moves.
constexpr double kWorkOfAChange = 8000;

}  // namespace

void ParticleJournal::Note(const ParticleInput& input, double work) {
  const ParticleWorld::Totals& totals = world_.totals();
  work += static_cast<double>(input.steps) * totals.work;
  if (const ParticleChanges* changes = input.changes.get()) {
    work += kWorkOfAChange *
            static_cast<double>(changes->followed.size() + changes->obstacles.size() +
                                changes->plan.nodes.size() + changes->plan.actions.size());
    if (changes->outdates_inputs) {
      for_store_.reset();
      for_followers_.reset();
    }
  }
  const double most =
      std::min(kTicksBetweenStates *
                   static_cast<double>(totals.alive + 1000 + 8 * world_.state().obstacles.size()),
               static_cast<double>(limits_.max_particle_work));
  for (std::optional<InputLog>* log : {&for_store_, &for_followers_}) {
    if (*log && (*log)->work + work > most) log->reset();
    if (*log) (*log)->Add(input, work);
  }
  if (baseline_ != nullptr && (baseline_->log.work + work > most || !world_.state().has_emitters()))
    baseline_ = nullptr;
  if (baseline_ != nullptr) baseline_->log.Add(input, work);
  unsaved_ = true;
}

void ParticleJournal::NoteReset() {
  for_store_.reset();
  for_followers_.reset();
  baseline_ = nullptr;
  unsaved_ = true;
}

void ParticleJournal::Save(bool everything, v1::StoredPiece& piece) {
  if (everything) {
    if (!world_.state().empty()) EncodeParticles(world_.state(), *piece.add_particles());
  } else if (unsaved_) {
    saving_designs_ = for_store_ ? EncodeParticles(for_store_->inputs, *piece.add_particles())
                                 : EncodeParticles(world_.state(), *piece.add_particles());
  }
}

void ParticleJournal::MarkSaved() {
  durable_ = true;
  if (!std::exchange(unsaved_, false)) return;
  if (!for_store_) {
    for_store_.emplace();
    stored_designs_.clear();
  }
  // Its work stays, since a load would have to simulate what was saved.
  for_store_->inputs.clear();
  for (DesignRef& design : std::exchange(saving_designs_, {}))
    stored_designs_.insert(std::move(design));
  // A snapshot has no state for an empty world, so inputs could not go on from one.
  if (!world_.state().has_emitters()) for_store_.reset();
}

void ParticleJournal::Replicate(bool everything, v1::StoredPiece& piece) const {
  if (everything || !for_followers_) {
    EncodeParticles(world_.state(), *piece.add_particles());
  } else if (!for_followers_->inputs.empty()) {
    EncodeParticles(for_followers_->inputs, *piece.add_particles());
  }
}

std::function<void()> ParticleJournal::BackUp(bool likely) {
  std::shared_ptr<Baseline> baseline = likely ? nullptr : baseline_;
  if (baseline == nullptr) {
    baseline = std::make_shared<Baseline>(Baseline{world_.state()});
    ForEachGroup(baseline->state, std::mem_fn(&EmitterGroup::DropClouds));
    // Only a durable scene backs up each step.
    if (durable_ && !likely) baseline_ = baseline;
  }
  const std::vector<ParticleInput>& inputs = baseline->log.inputs;
  return [this, baseline, count = inputs.size(), steps = inputs.empty() ? 0 : inputs.back().steps,
          was_unsaved = unsaved_] {
    world_.Reset(baseline->state);
    baseline->log.inputs.resize(count);
    if (count > 0) baseline->log.inputs.back().steps = steps;
    for (const ParticleInput& input : baseline->log.inputs) world_.Run(input);
    world_.DiscardEvents();
    NoteReset();
    unsaved_ = was_unsaved;
  };
}

}  // namespace scenecast::scene
