// A node and its ancestors, for working out where it is at any tick.
#pragma once

#include <functional>

#include "server/model/record.h"
#include "server/sim/pose.h"

namespace scenecast::scene {

// A node's space, in another.
struct Placed {
  glm::dmat4 matrix{1};
  // Free of any scales.
  glm::dquat rotation{1, 0, 0, 0};
  // False if it hangs on a part that is hidden.
  bool visible = true;
  // It is in the world, and not in its parent's space.
  bool simulated = false;
};

// In its parent's, which is null for a root.
Placed PlaceIn(const Record* parent, const Record& node, uint64_t tick);

// It agrees with Replica to the bit.
class AncestorChain {
 public:
  // Of no node, which stands at the world's origin.
  AncestorChain() = default;
  // `find` has the node and all its ancestors.
  AncestorChain(const Finder& find, const std::string& id);

  // With each of its records Scrubbed.
  AncestorChain Scrubbed(double share) const;
  bool operator==(const AncestorChain&) const = default;

  const Record& node() const { return *records_.back(); }
  // From the root down.
  const std::vector<RecordRef>& records() const { return records_; }
  // With no scale.
  sim::Pose PoseAt(uint64_t tick) const;
  glm::dmat4 MatrixAt(uint64_t tick) const { return InWorld(tick).matrix; }
  bool MovesAfter(uint64_t tick) const;

 private:
  Placed InWorld(uint64_t tick) const;

  // From the root down.
  std::vector<RecordRef> records_;
};

// With its scale, less any shear.
sim::Pose WorldPoseOf(const Finder& find, const std::string& id, uint64_t tick);

}  // namespace scenecast::scene
