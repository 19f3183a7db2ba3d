// What a frame is planned for: a camera or a light, and how much detail it needs.
#pragma once

#include "server/model/up_axis.h"
#include "server/replica/shot.h"

namespace scenecast::batch {

class LodCache;

// Which of the surfaces that cast shadows a map takes.
enum class Casters {
  kSolid,
  // Those that would be solid if their nodes were not faded.
  kFaded,
  kSolidAndFaded,
  // Blended ones and glass too.
  kAll,
};

struct CullView {
  scene::Viewpoint viewpoint;
  image::Size size;
  // For a directional light's shadow map, the way that it shines.
  std::optional<glm::dvec3> sun;
  // How many times over its particles may cover the picture.
  double particle_overdraw = HUGE_VAL;
  // Set for a map, which takes only these, and draws them all as solid.
  std::optional<Casters> casters;
  // Its blended surfaces can be drawn in layers, which orders them for each pixel and lets glass
  // refract.
  bool layered = false;
  // It has only surfaces, and draws them all as ghosts that can be picked.
  bool see_through = false;
  // Its picture has no background.
  bool transparent = false;

  // The device is a software rasteriser, for which a vertex costs far more than planning does.
  bool software = false;
  // It is drawn just as it is planned, so what others hide may be left out. A pick is not.
  bool drawn_whole = false;
  // Its samples lie anywhere in a pixel, and not only at the middle.
  bool supersampled = false;
  // In pixels, how far what is drawn may stray from the scene. 0 is exact.
  float error = 0;
  // Its pixels along a side, over those of the picture that it is scaled up to.
  float scale = 1;
  // Where levels of detail come from. An exact view of a heavy scene only has them built. May be
  // null.
  LodCache* lods = nullptr;
  scene::UpAxis up{};

  // For a map that serves a camera, so that it has only what the camera has.
  void SeeContentOf(const CullView& camera) {
    viewpoint.lens.layer_mask = camera.viewpoint.lens.layer_mask;
    viewpoint.lens.sections = camera.viewpoint.lens.sections;
    up = camera.up;
  }

  // Whether its plan is to go through CullTriangles.
  bool CullsTriangles() const {
    return software && drawn_whole && layered && !see_through && error == 0;
  }

  // From a point relative to the camera to x and y in pixels, both times w, and to its depth in z.
  glm::dmat4 PixelsFromEye() const;
  // The metres that a pixel spans at a depth.
  double PixelAt(double depth) const {
    return 2 * viewpoint.lens.HalfExtentAt(depth, size).y / size.height;
  }
};

}  // namespace scenecast::batch
