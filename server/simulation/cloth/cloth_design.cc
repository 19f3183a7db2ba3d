#include "server/simulation/cloth/cloth_design.h"

#include "server/simulation/rest_pose.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// In metres. Beyond the larger, a float cannot keep a vertex out of a collider.
constexpr double kSmallestCloth = 1e-3;
constexpr double kLargestCloth = 1e3;

}  // namespace

absl::StatusOr<ClothDesignRef> DesignCloth(const std::string& id, const Finder& find,
                                           const ClothDesignRef& earlier) {
  const RecordRef node = find({Kind::kNode, id});
  const Drawable& drawable = *BodyOf(*node);
  ClothDesign design{
      drawable.model,
      drawable.NodeFromModel(*node) * drawable.model->primitives[0].model_from_primitive,
      node->Find<Cloth>()->pins, RestPoseOf(find, id).scale};
  if (earlier != nullptr && design.HasShapeOf(*earlier) && design.pins == earlier->pins &&
      design.scale == earlier->scale)
    return earlier;
  if (design.scale.x * design.scale.y * design.scale.z == 0)
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "node.cloth",
                            "is set, but the node has a scale of zero");
  const assets::Geometry& geometry = GeometryOfCloth(*node);
  std::vector<glm::dvec3> vertices;
  vertices.reserve(geometry.positions.size());
  for (const glm::vec3& position : geometry.positions)
    vertices.emplace_back(design.node_from_model * glm::dvec4(position, 1));
  absl::StatusOr<physics::ClothMesh> mesh =
      physics::ClothMesh::Build(vertices, geometry.indices, design.pins, design.scale);
  if (!mesh.ok())
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, "node.cloth",
        fmt::format("is set, but the mesh {}", std::string(mesh.status().message())));
  if (!(mesh->size >= kSmallestCloth && mesh->radius <= kLargestCloth))
    return wire::FieldError(
        v1::REASON_OUT_OF_RANGE, "node.cloth",
        fmt::format("is {:.3g} metres across in the world; it must be at least {} across, and "
                    "within {} of its node",
                    mesh->size, kSmallestCloth, kLargestCloth));
  design.mesh = *std::move(mesh);
  return std::make_shared<const ClothDesign>(std::move(design));
}

}  // namespace scenecast::scene
