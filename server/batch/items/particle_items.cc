#include "server/batch/items/particle_items.h"

#include <glm/packing.hpp>

#include "server/assets/float_bits.h"
#include "server/assets/geometry/shapes.h"
#include "server/batch/items/node_items.h"
#include "server/components/particles/emitter_design.h"

namespace scenecast::batch {

void ParticleItems::Update(const scene::Replica& replica, ItemStore& store) {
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
    DrawItem item;
    if (node != nullptr) item = ItemOf(replica, *node);
    item.kind.role = Role::kParticles;
    item.kind.rank = used;
    item.kind.force_opaque = false;
    item.kind.layers = emitter.layers.value_or(item.kind.layers);
    item.kind.geometry = &assets::UnitCard()->primitives[0].geometry;
    item.kind.material = store.palette().Find("", design.surface);
    item.kind.soft = design.soft > 0;
    item.kind.volume = design.volume_density.has_value();
    item.world_from_item =
        sim::Pose{emitter.origin, emitter.rotation * scene::UpAxis{design.z_up}.rotation()}
            .matrix();
    item.world_bounds = &emitter.bounds;
    item.fog = design.fog;
    // The softness is the top of a float.
    item.kind.atlas = design.columns * design.rows > 1;
    item.detail = (design.columns - 1) | (design.rows - 1) << 8 |
                  static_cast<uint32_t>(design.facing) << 16 |
                  (BitsOf(design.soft) + (1 << 16)) >> 17 << 18;
    item.receivers = item.kind.layers;
    store.Show(slot, item);
    store.clouds()[slot] = {&emitter, sprites};
    sprites += emitter.cloud->sprites.size();
    bounds_.Add(emitter.bounds, glm::dmat4(1));
  }
  for (; slots_.size() > used; slots_.pop_back()) store.Remove(slots_.back());
}

}  // namespace scenecast::batch
