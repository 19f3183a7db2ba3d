#include "server/simulation/cloth/cloth_view.h"

#include "server/model/values.h"

namespace scenecast::scene {
namespace {

void WriteCloth(const physics::ClothState& state, v1::StoredCloth& stored) {
  Write(state.origin, *stored.mutable_origin());
  for (size_t i = 0; i < state.offsets.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      stored.add_offsets(state.offsets[i][axis]);
      stored.add_velocities(state.velocities[i][axis]);
    }
  }
  for (int i = 0; i < 12; ++i) stored.add_node_from_offset(state.node_from_offset[i / 3][i % 3]);
  stored.set_still_ticks(state.still_ticks);
}

}  // namespace

RecordRef ClothView::Shown(const Key& key, const RecordRef& record) const {
  const auto found =
      key.kind == Kind::kNode && record != nullptr ? cloths.find(key.id) : cloths.end();
  return found == cloths.end() ? record : WithClothVertices(record, found->second.vertices);
}

void ClothView::AddChangedKeys(const SystemSnapshot& earlier,
                               absl::flat_hash_set<Key>& keys) const {
  const auto& before = static_cast<const ClothView&>(earlier).cloths;
  for (const auto& [id, entry] : cloths) {
    if (!before.contains(id) || before.at(id).vertices != entry.vertices)
      keys.insert({Kind::kNode, id});
  }
}

void ClothView::WriteChanges(const ClothView& earlier, v1::StoredPiece& piece) const {
  for (const auto& [id, entry] : cloths) {
    if (!earlier.cloths.contains(id) || earlier.cloths.at(id).state != entry.state)
      WriteCloth(*entry.state, (*piece.mutable_cloths())[id]);
  }
  for (const auto& [id, entry] : earlier.cloths) {
    if (!cloths.contains(id)) (*piece.mutable_cloths())[id].Clear();
  }
}

std::shared_ptr<const physics::ClothState> ClothStateOf(const v1::StoredCloth& stored,
                                                        const physics::ClothMesh& mesh) {
  const int numbers = 3 * static_cast<int>(mesh.rest.size());
  if (stored.offsets_size() != numbers || stored.velocities_size() != numbers ||
      stored.node_from_offset_size() != 12)
    return nullptr;
  physics::ClothState state{.origin = ToGlm(stored.origin()), .still_ticks = stored.still_ticks()};
  for (int i = 0; i < numbers; i += 3) {
    state.offsets.emplace_back(stored.offsets(i), stored.offsets(i + 1), stored.offsets(i + 2));
    state.velocities.emplace_back(stored.velocities(i), stored.velocities(i + 1),
                                  stored.velocities(i + 2));
  }
  for (int i = 0; i < 12; ++i) state.node_from_offset[i / 3][i % 3] = stored.node_from_offset(i);
  return std::make_shared<const physics::ClothState>(std::move(state));
}

}  // namespace scenecast::scene
