#include "server/components/node/ancestor_chain.h"

#include "server/components/animation/playback.h"
#include "server/components/animation/poser.h"

namespace scenecast::scene {

Placed PlaceIn(const Record* parent, const Record& node, uint64_t tick) {
  if (node.simulated != nullptr)
    return {node.simulated->matrix(), node.simulated->rotation, true, true};
  const sim::Pose pose = PoseAt(node, tick);
  const std::optional<std::string>& name = node.core<Placement>().traits->parent_part;
  if (!name) return {pose.matrix(), pose.rotation};
  const PosedPart part = PartAt(*parent, *name, tick);
  return {part.model_from_part * pose.matrix(), part.rotation * pose.rotation, part.visible};
}

AncestorChain::AncestorChain(const Finder& find, const std::string& id) {
  for (const std::string* next = &id; !next->empty();
       next = &records_.back()->core<Placement>().parent()) {
    records_.push_back(find({Kind::kNode, *next}));
  }
  std::ranges::reverse(records_);
}

AncestorChain AncestorChain::Scrubbed(double share) const {
  AncestorChain held = *this;
  for (RecordRef& record : held.records_) record = scene::Scrubbed(record, share);
  return held;
}

Placed AncestorChain::InWorld(uint64_t tick) const {
  Placed world;
  const Record* parent = nullptr;
  for (const RecordRef& record : records_) {
    const Placed local = PlaceIn(std::exchange(parent, record.get()), *record, tick);
    if (local.simulated) world = {};
    world.matrix *= local.matrix;
    world.rotation *= local.rotation;
  }
  return world;
}

sim::Pose AncestorChain::PoseAt(uint64_t tick) const {
  const Placed world = InWorld(tick);
  return {world.matrix[3], world.rotation};
}

bool AncestorChain::MovesAfter(uint64_t tick) const {
  return std::ranges::any_of(
      records_, [&](const RecordRef& record) { return scene::MovesAfter(*record, tick); });
}

sim::Pose WorldPoseOf(const Finder& find, const std::string& id, uint64_t tick) {
  const AncestorChain chain(find, id);
  const bool root = chain.node().core<Placement>().parent().empty();
  return root ? PoseAt(chain.node(), tick) : sim::Pose::Nearest(chain.MatrixAt(tick));
}

}  // namespace scenecast::scene
