// A node and its ancestors, for working out where it is at any tick.
#pragma once

#include <functional>

#include "server/scene/record.h"
#include "server/sim/pose.h"

namespace scenecast::scene {

// It agrees with Replica to the bit.
class Lineage {
 public:
  // Of no node, which stands at the world's origin.
  Lineage() = default;
  // `find` has the node and all its ancestors.
  Lineage(const std::function<RecordRef(const Key&)>& find, const std::string& id);

  const Record& node() const { return *records_.back(); }
  // With no scale.
  sim::Pose PoseAt(uint64_t tick) const;
  bool MovesAfter(uint64_t tick) const;

 private:
  // From the root down.
  std::vector<RecordRef> records_;
};

}  // namespace scenecast::scene
