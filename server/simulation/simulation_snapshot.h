// What all of a scene's systems show at one position.
#pragma once

#include "server/simulation/system.h"

namespace scenecast::scene {

// `pointers` has one to an object of that type.
template <typename Wanted>
Wanted& FindByType(const auto& pointers) {
  for (const auto& pointer : pointers) {
    if (auto* found = dynamic_cast<Wanted*>(pointer.get())) return *found;
  }
  std::abort();
}

// Its functions are as in SystemSnapshot.
struct SimulationSnapshot {
  template <typename Wanted>
  const Wanted& Get() const {
    return FindByType<const Wanted>(systems);
  }

  RecordRef Shown(const Key& key, RecordRef record) const {
    for (size_t i = 0; record != nullptr && i < systems.size(); ++i)
      record = systems[i]->Shown(key, record);
    return record;
  }

  void AddChangedKeys(const SimulationSnapshot& earlier, absl::flat_hash_set<Key>& keys) const {
    for (size_t i = 0; i < systems.size(); ++i)
      systems[i]->AddChangedKeys(*earlier.systems[i], keys);
  }

  bool LooksDifferentFrom(const SimulationSnapshot& earlier) const {
    return !std::ranges::equal(systems, earlier.systems, [](const auto& now, const auto& then) {
      return !now->LooksDifferentFrom(*then);
    });
  }

  bool HasLiveState(uint64_t tick) const {
    return std::ranges::any_of(systems,
                               [&](const auto& system) { return system->HasLiveState(tick); });
  }

  // In the order of the systems.
  absl::InlinedVector<SystemSnapshotRef, 4> systems;
};

}  // namespace scenecast::scene
