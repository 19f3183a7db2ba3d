#include "server/components/node/upright.h"

namespace scenecast::scene {
namespace {

// The components of a node that stand along an axis, and do not say which.
struct Unstated {
  explicit Unstated(const v1::Node& node)
      : shape(!node.mesh().has_upright() &&
              (node.mesh().has_plane() || node.mesh().has_cylinder() || node.mesh().has_cone() ||
               node.mesh().has_capsule() || node.mesh().has_torus())),
        model(node.model().has_asset() && !node.model().has_upright()),
        solid(!node.collider().has_upright() &&
              (node.collider().has_plane() || node.collider().has_capsule())),
        grid(node.has_grid() && !node.grid().has_upright()),
        decal(node.has_decal() && !node.decal().has_upright()),
        emitter(node.has_emitter() && !node.emitter().has_upright()) {}

  bool any() const { return shape || model || solid || grid || decal || emitter; }

  void State(v1::UpAxis axis, v1::Node& node) const {
    if (shape) node.mutable_mesh()->set_upright(axis);
    if (model) node.mutable_model()->set_upright(axis);
    if (solid) node.mutable_collider()->set_upright(axis);
    if (grid) node.mutable_grid()->set_upright(axis);
    if (decal) node.mutable_decal()->set_upright(axis);
    if (emitter) node.mutable_emitter()->set_upright(axis);
  }

  bool shape;
  bool model;
  bool solid;
  bool grid;
  bool decal;
  bool emitter;
};

}  // namespace

std::optional<v1::Node> WithZUp(const v1::Node& patch) {
  const Unstated unstated(patch);
  if (!unstated.any() && !patch.has_look_at()) return std::nullopt;
  v1::Node node = patch;
  unstated.State(v1::UP_AXIS_Z, node);
  AimWithZUp(node);
  return node;
}

void StateYUp(v1::Node& stored) { Unstated(stored).State(v1::UP_AXIS_Y, stored); }

void StateUpOfEffects(v1::UpAxis axis, v1::Scene& scene) {
  for (auto& entry : *scene.mutable_effects()) {
    for (v1::Emitter& emitter : *entry.second.mutable_emitters()) {
      if (!emitter.has_upright()) emitter.set_upright(axis);
    }
  }
}

}  // namespace scenecast::scene
