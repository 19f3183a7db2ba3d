// Finds the blended surfaces that no order of whole items gets right at every pixel.
#pragma once

#include "server/batch/gather.h"
#include "server/batch/rectangle.h"

namespace scenecast::batch {

// The pixels that a box may cover. It is relative to the camera.
Rectangle RectangleOf(const assets::Bounds& box, const CullView& view,
                      const glm::dmat4& pixels_from_eye);

// Sets `overlaps` on those of group 0 that may cover themselves, that may reach both in front of
// another and behind it, or that share pixels with one that refracts.
void MarkOverlaps(const ItemStore& store, const CullView& view, Gathered& gathered);

}  // namespace scenecast::batch
