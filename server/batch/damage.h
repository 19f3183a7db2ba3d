// The part of a picture that changed items and their shadows may have touched.
#pragma once

#include "image/bitmap.h"
#include "server/batch/frame_plan.h"
#include "server/batch/rectangle.h"

namespace scenecast::batch {

// They may overlap.
using Region = std::vector<Rectangle>;

// A light with a shadow map.
struct ShadingLight {
  bool directional = true;
  // The way that it shines, or else its place relative to the camera.
  glm::dvec3 way{0};
  double reach = HUGE_VAL;
  // How far a caster may bear on what lies beside its shadow: in metres, or else for each metre
  // from the light.
  double blur = 0;
};

// `plan` is that of the picture as it now is. Nothing if drawing all of it would cost little more.
std::optional<Region> DamageOf(std::span<const ChangeLog::Change> changes, const FramePlan& plan,
                               const CullView& view, std::span<const ShadingLight> lights);

// Takes out of a plan the items that do not show in the region. The others keep their order.
void Confine(const Region& region, const ItemStore& store, const CullView& view, FramePlan& plan);

}  // namespace scenecast::batch
