// The shape, place and strength of a ground shadow.
#pragma once

#include "server/batch/items/draw_item.h"
#include "server/components/drawables/ground_shadow.h"

namespace scenecast::batch {

// The ellipsoid that fits a caster's box. All here is in upright axes.
struct Caster {
  glm::dvec3 center{0};
  // From the centre to three faces of the box.
  glm::dmat3 half_axes{0};
};

// Where shadows fall away from.
struct ShadowSource {
  // If there is none, they all go along `direction`.
  std::optional<glm::dvec3> point;
  glm::dvec3 direction{1, 0, 0};
};

// Too low for the scene's default to give it a shadow.
bool LiesFlat(const Caster& caster, const scene::ShadowStyle& style);

// Sets the item's role, geometry, transform, receivers and detail, and multiplies its opacity.
// `origin` is that of the caster's node. The item has its `silhouette` already, if it is one.
void ShapeShadow(const Caster& caster, const scene::ShadowStyle& style, const glm::dvec3& origin,
                 const ShadowSource& source, DrawItem& item);

}  // namespace scenecast::batch
