// Places a camera so that it sees all the content.
#pragma once

#include <functional>
#include <span>

#include "server/assets/bounds.h"
#include "server/model/up_axis.h"
#include "server/replica/shot.h"

namespace scenecast::scene {

// What framing takes in. Each is worked out only when it is called.
struct Content {
  std::function<assets::Bounds()> bounds;
  // Points whose convex hull is close to the content's.
  std::function<std::span<const glm::dvec3>()> outline;
};

// Looks at `bounds` from the front, above and the right, with clip planes that fit.
Viewpoint FrameBounds(const assets::Bounds& bounds, image::Size size, UpAxis up = {});

// Moves a camera that has `fit`, as camera.proto says. Any other stays as it is.
Viewpoint Fitted(Viewpoint viewpoint, const Content& content, image::Size size, UpAxis up);

}  // namespace scenecast::scene
