#include "server/simulation/bodies/body_view.h"

namespace scenecast::scene {
namespace {

bool Moves(const BodyState* before, const BodyState* after) {
  return before == nullptr || after == nullptr || before->pose != after->pose;
}

}  // namespace

const BodyState* BodyView::Find(const std::string& id) const {
  const auto found = std::ranges::lower_bound(*ids, id);
  return found != ids->end() && *found == id ? &states[found - ids->begin()] : nullptr;
}

RecordRef BodyView::Shown(const Key& key, const RecordRef& record) const {
  const BodyState* state = key.kind == Kind::kNode && record != nullptr ? Find(key.id) : nullptr;
  return state == nullptr ? record : Posed(*record, state->pose);
}

void BodyView::AddChangedKeys(const SystemSnapshot& earlier, absl::flat_hash_set<Key>& keys) const {
  CompareWith(static_cast<const BodyView&>(earlier),
              [&](const std::string& id, const BodyState* before, const BodyState* after) {
                if (Moves(before, after)) keys.insert({Kind::kNode, id});
              });
}

bool BodyView::LooksDifferentFrom(const SystemSnapshot& earlier) const {
  bool moved = false;
  CompareWith(static_cast<const BodyView&>(earlier),
              [&](const std::string&, const BodyState* before, const BodyState* after) {
                moved = moved || Moves(before, after);
              });
  return moved;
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
      Record{.components = node.components,
             .history = EditHistory(node.history.created()),
             .playback = node.playback,
             .simulated = std::make_shared<const sim::Pose>(pose)});
}

}  // namespace scenecast::scene
