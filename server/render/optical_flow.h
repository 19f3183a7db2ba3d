// Works out where each pixel's point was in an earlier picture.
#pragma once

#include "server/batch/items/batcher.h"
#include "server/batch/sensors/bvh.h"
#include "server/batch/sensors/item_poses.h"
#include "server/render/lens_map.h"

namespace scenecast::render {

// For one camera.
class OpticalFlow {
 public:
  // `lens` is null unless the camera has intrinsics. Everything must outlast it.
  OpticalFlow(const batch::Batcher& batcher, const batch::ItemPoses& earlier_items,
              const scene::Viewpoint& earlier_camera, const scene::Viewpoint& camera,
              const LensMap* lens, image::Size size);

  // `slot` is kNoSlot for the background, which is infinitely far away.
  glm::vec2 At(glm::uvec2 pixel, batch::Slot slot, float depth);

 private:
  struct Motion {
    // To the earlier camera's space, from the present one's or, with a shape, from the item's.
    glm::dmat4 earlier_from_now{1};
    // The rest is for one that has changed its shape.
    std::optional<batch::Bvh> shape{};
    glm::dmat4 item_from_now{1};
    std::span<const uint32_t> indices{};
    std::span<const glm::vec3> earlier_vertices{};
  };

  Motion MotionOf(batch::Slot slot) const;
  glm::dvec3 EarlierPoint(const Motion& motion, const glm::dvec3& point) const;

  const batch::Batcher& batcher_;
  const batch::ItemPoses& earlier_items_;
  const scene::Viewpoint& earlier_camera_;
  const scene::Viewpoint& camera_;
  const LensMap* const lens_;
  // An orthographic camera's is right at a depth of 1.
  const wire::LensModel earlier_model_;
  const wire::LensModel model_;
  const glm::dmat4 earlier_from_now_;
  absl::node_hash_map<batch::Slot, Motion> motions_;
};

}  // namespace scenecast::render
