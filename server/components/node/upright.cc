#include "server/components/node/upright.h"


namespace scenecast::scene {

std::optional<v1::Node> WithZUp(const v1::Node& patch) {
  const v1::Mesh& mesh = patch.mesh();
  const v1::Collider& collider = patch.collider();
  const bool shape = !mesh.has_upright() && (mesh.has_plane() || mesh.has_cylinder() || mesh.has_cone() ||
                                             mesh.has_capsule() || mesh.has_torus());
  const bool model = patch.model().has_asset() && !patch.model().has_upright();
  const bool solid = !collider.has_upright() && (collider.has_plane() || collider.has_capsule());
  const bool grid = patch.has_grid() && !patch.grid().has_upright();
  if (!shape && !model && !solid && !grid && !patch.has_look_at()) return std::nullopt;
  v1::Node node = patch;
  if (shape) node.mutable_mesh()->set_upright(v1::UP_AXIS_Z);
  if (model) node.mutable_model()->set_upright(v1::UP_AXIS_Z);
  if (solid) node.mutable_collider()->set_upright(v1::UP_AXIS_Z);
  if (grid) node.mutable_grid()->set_upright(v1::UP_AXIS_Z);
  AimWithZUp(node);
  return node;
}

}  // namespace scenecast::scene
