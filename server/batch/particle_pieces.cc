#include "server/batch/particle_pieces.h"

#include <glm/packing.hpp>

#include "server/assets/shapes.h"
#include "server/batch/node_pieces.h"
#include "server/scene/particles/emitter_design.h"

namespace scenecast::batch {

void ParticlePieces::Update(const scene::Replica& replica, PieceStore& store) {
  store.clouds().clear();
  bounds_ = {};
  size_t used = 0;
  uint32_t sprites = 0;
  for (const scene::EmitterView& emitter : replica.particles()) {
    const scene::Replica::Node* node = replica.Find(emitter.node);
    if (emitter.cloud == nullptr || (node != nullptr && !node->visible)) continue;
    if (used == slots_.size()) slots_.push_back(store.Add());
    const Slot slot = slots_[used++];
    const scene::EmitterDesign& design = *emitter.design;
    Piece piece;
    if (node != nullptr) piece = PieceOf(*node);
    piece.kind.role = Role::kParticles;
    piece.kind.rank = used;
    piece.kind.force_opaque = false;
    piece.kind.layers = emitter.layers.value_or(piece.kind.layers);
    piece.kind.geometry = &assets::UnitCard()->primitives[0].geometry;
    piece.kind.material = store.palette().Find("", design.surface);
    piece.kind.soft = design.soft > 0;
    piece.world_from_piece = sim::Pose{emitter.origin, emitter.rotation}.matrix();
    piece.world_bounds = &emitter.bounds;
    piece.fog = design.fog;
    // The softness is the top of a float.
    piece.detail = (design.columns - 1) | (design.rows - 1) << 8 |
                   static_cast<uint32_t>(design.facing) << 16 |
                   (glm::floatBitsToUint(design.soft) + (1 << 16)) >> 17 << 18;
    piece.receivers = piece.kind.layers;
    store.Show(slot, piece);
    store.clouds()[slot] = {&emitter, sprites};
    sprites += emitter.cloud->sprites.size();
    bounds_.Add(emitter.bounds, glm::dmat4(1));
  }
  for (; slots_.size() > used; slots_.pop_back()) store.Remove(slots_.back());
}

}  // namespace scenecast::batch
