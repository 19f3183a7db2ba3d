// The colliders that a scene's particles may hit, arranged for finding them.
#pragma once

#include "server/assets/geometry/box_tree.h"
#include "server/sim/obstacles.h"
#include "server/simulation/particles/particle_input.h"

namespace scenecast::scene {

// What it answers does not depend on how it came to hold its obstacles.
class ObstacleSet final : public sim::Obstacles {
 public:
  // With `gradually`, those that move do so over the coming tick, and otherwise at once.
  void Change(const ChangesByNode<Obstacle>& changes, bool gradually);
  // They have made their moves.
  void Settle();

  // Counts the obstacles and faces that paths are tested against, from 0. Past `most`, no path hits
  // anything.
  void CountTests(uint64_t most) {
    tests_ = 0;
    most_tests_ = most;
  }
  uint64_t tests() const { return tests_; }

  // Empty if there is none.
  std::string IdOf(uint32_t number) const;

  std::optional<Impact> Cast(const Path& path) const override;
  std::optional<Impact> CastAmong(const Path& path,
                                  std::span<const uint32_t> handles) const override;
  void AddCandidates(const Box& region, uint32_t layer_mask,
                     std::vector<Candidate>& candidates) const override;
  bool any_moved() const override { return !moves_.empty(); }
  const Move* MoveOf(uint32_t obstacle) const override;

 private:
  struct Entry {
    Obstacle obstacle;
    // Where it was when the tick began.
    physics::Frame earlier;
    bool has_moved = false;
    uint32_t handle = 0;
    // The conjugate of its rotation, as a matrix.
    glm::dmat3 shape_from_world{1};

    assets::Bounds BoundsInTick() const;
  };
  struct Tree {
    std::vector<const Entry*> entries;
    assets::BoxTree boxes;
  };

  void Arrange(bool with_still);
  // Keeps the earlier of `first` and its own impact.
  void Sweep(const Entry& entry, const Path& path, std::optional<Impact>& first) const;
  template <typename Visit>
  void ForEachNear(const assets::Bounds& region, uint32_t layer_mask, const Visit& visit) const;

  std::map<std::string, Entry> entries_;
  absl::flat_hash_map<uint32_t, std::string> ids_;
  // Only the second is built again when one of them moves again.
  Tree still_;
  Tree moving_;
  std::vector<const Entry*> planes_;
  std::vector<const Entry*> by_handle_;
  absl::flat_hash_map<uint32_t, Move> moves_;
  mutable uint64_t tests_ = 0;
  uint64_t most_tests_ = UINT64_MAX;
};

}  // namespace scenecast::scene
