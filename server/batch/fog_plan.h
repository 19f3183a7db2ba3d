// The grid in which one picture's fog is lit and thickened.
//
// The camera's frustum is cut into columns of a few pixels, and those into slices along the view
// axis. Each cell is a froxel. All here is relative to the camera.
#pragma once

#include "server/batch/cull_view.h"
#include "server/batch/shadow_plan.h"
#include "server/components/lighting/fog_volume.h"
#include "server/replica/frame_fog.h"

namespace scenecast::batch {

inline constexpr uint32_t kMostFogSlices = 96;

// The first slice ends at `start`. The others grow from there, so that half of them lie within
// `scale` more, and the last ends at `far`. froxels.glsl has the same formula.
struct FroxelGrid {
  image::Size size;
  uint32_t slices = 0;
  double start = 0;
  double scale = 1;
  double far = 1;

  // The share of an endless run of slices that it takes to reach `far`.
  double extent() const { return (far - start) / (far - start + scale); }
  // Where a slice starts, and so where the one before it ends.
  double DepthOf(uint32_t slice) const;
};

// For each slice, the corners of the columns that something may reach, in shares of the picture
// from its bottom left.
using FroxelRectangles = std::vector<glm::vec4>;

struct FogPlan {
  struct Light {
    const PlacedLight* light = nullptr;
    // Its place among the LightPlan's own, if it is one of those.
    std::optional<size_t> own;
    FroxelRectangles rectangles{};
  };
  struct Volume {
    const scene::FogVolume* volume = nullptr;
    // Its shape reaches from -1 to 1.
    glm::dmat4 eye_from_shape{1};
    float density = 0;
    // Linear.
    std::optional<glm::vec3> color;
    FroxelRectangles rectangles{};
  };

  // It has no density if the camera has no fog.
  scene::FrameFog fog;
  FroxelGrid grid{};
  std::vector<Light> lights{};
  std::vector<Volume> volumes{};
  // Lights in the picture that it leaves out.
  uint32_t dropped_lights = 0;
  // A later tick would change it.
  bool drifts = false;
};

// Nothing if the fog's formula says all there is to say. It points into `lights`.
std::optional<FogPlan> PlanFog(const scene::Replica& replica, const CullView& view,
                               scene::Quality quality, const LightPlan& lights,
                               const ShadowPlan& shadows);

}  // namespace scenecast::batch
