// Where a model's vertex is once the model is posed, worked out on the processor.
#pragma once

#include "server/components/animation/poser.h"

namespace scenecast::scene {

struct PosedVertex {
  // In the model's space.
  glm::dvec3 position{0};
  // What its part or its joints do to directions there.
  glm::dmat3 model_from_mesh{1};
};

PosedVertex PoseVertex(const assets::Model& model, const assets::Primitive& primitive,
                       std::span<const PosedPart> parts, uint32_t vertex);

}  // namespace scenecast::scene
