#include "server/components/animation/posed_vertex.h"

namespace scenecast::scene {

PosedVertex PoseVertex(const assets::Model& model, const assets::Primitive& primitive,
                       std::span<const PosedPart> parts, uint32_t vertex) {
  const assets::Geometry& geometry = *primitive.geometry;
  const PosedPart& part = parts[primitive.part];
  glm::vec3 position = geometry.positions[vertex];
  for (size_t i = 0; i < geometry.morph_targets.size(); ++i)
    position += geometry.morph_targets[i].positions[vertex] * part.stance.weights[i];
  glm::dmat4 model_from_mesh = part.model_from_part * primitive.part_from_primitive;
  if (primitive.skin) {
    const assets::Skin& skin = model.skins[*primitive.skin];
    const size_t each = geometry.influences_each();
    model_from_mesh = glm::dmat4(0);
    for (const auto& [joint, weight] :
         std::span(geometry.influences).subspan(vertex * each, each)) {
      if (weight > 0)
        model_from_mesh += parts[skin.joints[joint]].model_from_part * skin.joint_from_mesh[joint] *
                           double{weight};
    }
  }
  return {model_from_mesh * glm::dvec4(position, 1), model_from_mesh};
}

}  // namespace scenecast::scene
