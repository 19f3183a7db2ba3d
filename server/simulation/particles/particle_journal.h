// Remembers the inputs of a scene's particles for its store, for its followers, and for undoing a
// commit. Each of those starts from a whole state, which is dear to write, and then takes inputs,
// until simulating them all again would take too long.
#pragma once

#include "scenecast/v1/stored.pb.h"
#include "server/simulation/particles/particle_world.h"

namespace scenecast::scene {

// Not thread-safe. Its functions are as in System.
class ParticleJournal {
 public:
  ParticleJournal(ParticleWorld& world, const Limits& limits) : world_(world), limits_(limits) {}

  // For each that the world has taken. `work` is that of a commit's plan.
  void Note(const ParticleInput& input, double work);
  // The world has another state.
  void NoteReset();

  bool unsaved() const { return unsaved_; }
  void Save(bool everything, v1::StoredPiece& piece);
  void MarkSaved();
  // What it was loaded with needs no saving until it changes.
  void MarkLoaded() { unsaved_ = false; }
  void Replicate(bool everything, v1::StoredPiece& piece) const;
  void NotePublished() { for_followers_.emplace(); }

  // Returns a function that puts the world back as it is now. Unless that is `likely` to be called,
  // this is cheap, and the function is slow.
  std::function<void()> BackUp(bool likely);

 private:
  struct Baseline {
    ParticleState state;
    InputLog log;
  };

  ParticleWorld& world_;
  const Limits& limits_;
  // Since the last state that each was given. Empty if it needs a new one.
  std::optional<InputLog> for_store_;
  std::optional<InputLog> for_followers_;
  // Null until it is needed.
  std::shared_ptr<Baseline> baseline_;
  bool unsaved_ = false;
  bool durable_ = false;
  // Those that the store names, and those of the last Save.
  absl::flat_hash_set<DesignRef> stored_designs_;
  std::vector<DesignRef> saving_designs_;
};

}  // namespace scenecast::scene
