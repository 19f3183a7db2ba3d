// Where a scene's dynamic bodies are at one tick. It is immutable, for readers and the renderer.
#pragma once

#include <functional>
#include <map>

#include "server/model/record.h"
#include "server/sim/pose.h"
#include "server/simulation/system.h"

namespace scenecast::scene {

// In the world.
struct BodyState {
  // Of the node.
  sim::Pose pose;
  glm::dvec3 velocity{0};
  // In radians a second.
  glm::dvec3 spin{0};
  bool asleep = false;
  // As in physics::State.
  bool grounded = false;
  glm::dvec3 flight{0};
  // It changes when an edit sets any of these. A body that comes back to where it was last stored
  // is so stored again, or else a restart would do that edit a second time.
  uint64_t last_write = 0;

  bool operator==(const BodyState&) const = default;
};

struct BodyView final : SystemSnapshot {
  // In order. Views share it until a body comes or goes.
  std::shared_ptr<const std::vector<std::string>> ids =
      std::make_shared<const std::vector<std::string>>();
  std::vector<BodyState> states;
  // The viewer of each that is held.
  std::map<std::string, std::string> holders;

  // Null if it is no dynamic body.
  const BodyState* Find(const std::string& id) const;
  RecordRef Shown(const Key& key, const RecordRef& record) const override;
  void AddChangedKeys(const SystemSnapshot& earlier, absl::flat_hash_set<Key>& keys) const override;
  bool LooksDifferentFrom(const SystemSnapshot& earlier) const override;
  bool HasLiveState(uint64_t tick) const override { return tick > 0 && !states.empty(); }
  // Calls `visit` for each body that differs, with null where it is not there.
  using Visit =
      std::function<void(const std::string& id, const BodyState* before, const BodyState* after)>;
  void CompareWith(const BodyView& earlier, const Visit& visit) const;
};

RecordRef Posed(const Record& node, const sim::Pose& pose);

}  // namespace scenecast::scene
