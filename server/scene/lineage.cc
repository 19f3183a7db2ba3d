#include "server/scene/lineage.h"

#include "server/scene/placement.h"
#include "server/sim/glide.h"

namespace scenecast::scene {

Lineage::Lineage(const std::function<RecordRef(const Key&)>& find, const std::string& id) {
  for (const std::string* next = &id; !next->empty();
       next = &records_.back()->core<Placement>().parent()) {
    records_.push_back(find({Kind::kNode, *next}));
  }
  std::ranges::reverse(records_);
}

sim::Pose Lineage::PoseAt(uint64_t tick) const {
  sim::Pose pose;
  glm::dmat4 world(1);
  for (const RecordRef& record : records_) {
    const sim::Pose local = scene::PoseAt(*record, tick);
    world *= local.matrix();
    pose.rotation *= local.rotation;
  }
  pose.position = world[3];
  return pose;
}

bool Lineage::MovesAfter(uint64_t tick) const {
  return std::ranges::any_of(records_, [&](const RecordRef& record) {
    return record->glide != nullptr && record->glide->MovesAfter(static_cast<double>(tick));
  });
}

}  // namespace scenecast::scene
