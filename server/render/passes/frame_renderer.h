// Takes the pictures of one state of a scene: with their probes, camera textures, shadows, post
// effects and labels.
#pragma once

#include "server/overlay/typesetter.h"
#include "server/render/passes/post_processor.h"
#include "server/render/passes/shadow_maps.h"

namespace scenecast::render {

// What all scenes are drawn with.
struct RenderResources {
  explicit RenderResources(Engine& engine) : executor(engine), shadows(engine, scene_pass) {}

  PassExecutor executor;
  ScenePass scene_pass{executor};
  ShadowMaps shadows;
  PostProcessor post_processor{executor, scene_pass.textures()};
  overlay::Typesetter typesetter;
};

// It lasts for one attempt at a frame. Each call fails if the budget did not allow all that it was
// asked.
class FrameRenderer {
 public:
  struct Order {
    scene::Viewpoint viewpoint;
    image::Size size;
    bool transparent = false;
    bool identities = false;
    // Null for a still.
    History* history = nullptr;
    // Where a view holds its cached. Null to draw everything.
    std::shared_ptr<CachedFrame>* cached = nullptr;
  };
  struct Exposure {
    image::Bitmap color;
    // If they were ordered: each pixel's depth, and its slot plus 1.
    std::vector<glm::vec2> identities;
  };
  // Of all that it has drawn.
  struct Findings {
    // A later tick would change it.
    bool moving = false;
    bool coarse = false;
    bool thinned = false;
    // Some of it comes from earlier frames.
    bool unsettled = false;
    // Some of it did not have to be drawn.
    bool partial = false;
    // Of the cameras that were ordered.
    size_t draws = 0;
    size_t items = 0;
  };

  FrameRenderer(RenderResources& resources, ResidentScene& resident, scene::Quality quality,
                UploadBudget& budget);

  // First.
  bool CaptureProbes(bool still);
  std::optional<Exposure> Shoot(const Order& order);
  const Findings& findings() const { return findings_; }

 private:
  batch::CullView CullViewOf(const scene::Viewpoint& viewpoint, image::Size size) const;
  // Lights a camera's picture, and has the scene_pass plan it. With `for_probe` it is a rough one.
  const batch::FramePlan* Stage(const scene::Viewpoint& viewpoint, image::Size size,
                                bool for_probe);
  bool DrawFeeds(const Order& order);
  std::optional<Exposure> Expose(const Order& order);
  // Both give the staged picture. The first draws only what its cached lacks, if it can.
  Negative Retouch(const Order& order, const batch::FramePlan& plan, const scene::Post& post,
                   bool with_depth);
  void Develop(const Order& order, const scene::Post& post, bool with_depth,
               const std::optional<batch::Rectangle>& only, Negative& negative);
  // Null unless the staged plan needs it, or it is `wanted`.
  TargetRef DrawReceivers(image::Size size, bool wanted, const glm::dvec2& jitter = {});
  // These two leave their last pass's receivers.
  ColorTarget DrawOnce(const Order& order, const scene::Post& post, const glm::dvec2& jitter,
                       bool depth, TargetRef& receivers);
  ColorTarget DrawSmoothly(const Order& order, const scene::Post& post, bool depth,
                           TargetRef& receivers);

  RenderResources& resources_;
  ResidentScene& resident_;
  const scene::Quality quality_{};
  UploadBudget& budget_;
  const batch::SceneLights lights_{};
  const std::vector<PlacedProbe> probes_{};
  // Of the picture that was last staged.
  Staging staging_;
  bool needs_receivers_ = false;
  Findings findings_;
};

}  // namespace scenecast::render
