#include "server/scene/physics/body_view.h"

namespace scenecast::scene {

const BodyState* BodyView::Find(const std::string& id) const {
  const auto found = std::ranges::lower_bound(*ids, id);
  return found != ids->end() && *found == id ? &states[found - ids->begin()] : nullptr;
}

RecordRef BodyView::Shown(const Key& key, const RecordRef& record) const {
  const BodyState* state = key.kind == Kind::kNode && record != nullptr ? Find(key.id) : nullptr;
  return state == nullptr ? record : Posed(*record, state->pose);
}

void BodyView::CompareWith(const BodyView& earlier, const Visit& visit) const {
  if (this == &earlier) return;
  for (size_t i = 0; i < states.size(); ++i) {
    const BodyState* before = ids == earlier.ids ? &earlier.states[i] : earlier.Find((*ids)[i]);
    if (before == nullptr || *before != states[i]) visit((*ids)[i], before, &states[i]);
  }
  for (size_t i = 0; ids != earlier.ids && i < earlier.states.size(); ++i) {
    if (Find((*earlier.ids)[i]) == nullptr) visit((*earlier.ids)[i], &earlier.states[i], nullptr);
  }
}

RecordRef Posed(const Record& node, const sim::Pose& pose) {
  return std::make_shared<const Record>(
      Record{.parts = node.parts,
             .history = EditHistory(node.history.created()),
             .playback = node.playback,
             .simulated = std::make_shared<const sim::Pose>(pose)});
}

}  // namespace scenecast::scene
