// The shadow maps of one picture: what each looks at, and where it lies among the others.
#pragma once

#include "server/batch/gather.h"
#include "server/batch/light_plan.h"

namespace scenecast::batch {

struct ShadowMap {
  // Its place in the plan's own lights.
  size_t light = 0;
  // It is square, and takes only casters.
  CullView view;
  // A cascade serves up to this depth in the camera's picture.
  double reach = HUGE_VAL;
  // In the layers of one texture.
  uint32_t layer = 0;
  glm::uvec2 corner{0};
  // It has no caster, and is not drawn.
  bool empty = true;
  // Of its casters: wind moves some, some depend on the camera or on a shader, and some are faded.
  bool sways = false;
  bool unsteady = false;
  bool has_faded = false;
  // As in Gathered.
  uint64_t choices = 0;
};

struct ShadowPlan {
  // A light's follow one another: its cascades from the nearest, or its faces as a cube map has
  // them.
  std::vector<ShadowMap> maps;
  uint32_t side = 0;
  uint32_t layers = 0;
  // Some casters are faded. The layer after each map's own then has those, in the same place.
  bool faded = false;
};

// Of all the items, relative to `eye`.
assets::Bounds ContentOf(const ItemStore& store, const glm::dvec3& eye);

// A directional light's map is spread over no more than its casters, and moves in steps. So it
// mostly stays as it is, to the bit, while the camera or a caster moves.
// No map has more than `largest` texels along a side.
ShadowPlan PlanShadows(const std::vector<PlacedLight>& lights, const ItemStore& store,
                       const CullView& camera, uint32_t largest);

}  // namespace scenecast::batch
