#include "server/scene/durable/stored_bodies.h"

#include "server/scene/values.h"

namespace scenecast::scene {

StoredBodies BodiesToStore(const BodyView& stored, const BodyView& now, uint64_t revision) {
  StoredBodies bodies;
  now.CompareWith(stored, [&](const std::string& id, const BodyState*, const BodyState* state) {
    v1::StoredBody& out = bodies[id];
    if (state == nullptr) return;
    out.set_revision(revision);
    Write(state->pose.position, *out.mutable_position());
    Write(state->pose.rotation, *out.mutable_rotation());
    Write(state->velocity, *out.mutable_velocity());
    Write(state->spin, *out.mutable_spin());
    out.set_asleep(state->asleep);
    out.set_grounded(state->grounded);
    if (state->flight != glm::dvec3(0)) Write(state->flight, *out.mutable_flight());
  });
  return bodies;
}

BodyState BodyStateOf(const v1::StoredBody& stored) {
  return {{ToGlm(stored.position()), ToRotation(stored.rotation())},
          ToGlm(stored.velocity()),
          ToGlm(stored.spin()),
          stored.asleep(),
          stored.grounded(),
          ToGlm(stored.flight())};
}

}  // namespace scenecast::scene
