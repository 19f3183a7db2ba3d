// Draws the cameras of one state of a scene, with their probes, camera textures, shadows and post
// effects.
#pragma once

#include "server/render/detail.h"
#include "server/render/passes/occluder_maps.h"
#include "server/render/passes/render_resources.h"
#include "server/render/passes/view_image.h"
#include "server/render/redraw_costs.h"

namespace scenecast::render {

// It lasts for one attempt at a frame. Each call fails if the budget did not allow all that it was
// asked.
class FrameRenderer {
 public:
  // What a view's picture from one camera leaves to its next, for each face of its lens.
  struct FaceState {
    History history;
    std::shared_ptr<CachedFrame> cached;
  };
  using CameraState = std::array<FaceState, 6>;
  struct Sensor {
    // As in PassOptions.
    float least_opacity = 0;
    bool normals = false;
  };
  struct Request {
    scene::Viewpoint viewpoint;
    scene::Pane pane;
    bool transparent = false;
    // For highlights.
    bool identities = false;
    std::optional<Sensor> sensor{};
    // Null for a still.
    CameraState* state = nullptr;
    // A view may draw only what has changed.
    bool caches = false;
    // Null to draw as little as that allows.
    RedrawCosts* costs = nullptr;
    // It is a still at high quality, in which a panorama casts shadows.
    bool traced = false;
    scene::Style style{};
    bool notes = false;
  };
  // Of all that it has drawn.
  struct DrawStats {
    // A later tick would change it.
    bool moving = false;
    bool coarse = false;
    bool thinned = false;
    bool reduced = false;
    // It took passes that a quick frame leaves out.
    bool refined = false;
    // Some of it comes from earlier frames.
    bool unsettled = false;
    // Set if some of it did not have to be drawn.
    std::optional<RedrawCosts::Work> partial;
    // Of the cameras that were asked for.
    size_t draws = 0;
    size_t items = 0;
    uint64_t simplifiable = 0;
    double dropped_share = 0;
    uint32_t dropped_lights = 0;
  };

  struct Effort {
    scene::Quality quality{};
    Detail detail;
    // Levels of detail are built even if this frame is exact.
    bool wants_lods = false;
    // It may be reduced to one sample in a pixel, two blended layers and a coarse shadow on the
    // floor.
    bool quick = false;
  };

  FrameRenderer(RenderResources& resources, ResidentScene& resident, const Effort& effort,
                UploadBudget& budget);

  // First.
  bool CaptureProbes(bool still);
  std::optional<CameraImage> Draw(const Request& request);

  const DrawStats& draw_stats() const { return draw_stats_; }

 private:
  // For one face of a camera's lens, with that face's viewpoint and size.
  struct FaceRequest : Request {
    // The default light follows the camera's own.
    glm::dquat camera_rotation{1, 0, 0, 0};
    float oversampling = 1;
    // Both are null unless it is for a view.
    History* history = nullptr;
    std::shared_ptr<CachedFrame>* cached = nullptr;
  };
  // How the passes of one camera go.
  struct Job {
    const FaceRequest& request;
    image::Size size;
    PostRoute post;
    const batch::FramePlan& plan;
    // It is drawn in half floats, and tone mapping follows as a pass.
    bool hdr = false;
    bool with_depth = false;
    std::optional<FloorSquare> floor;
    // Null for none.
    OccluderMaps* occluders = nullptr;
    // Jittered pictures are averaged before the tone mapper, as on film.
    bool averages_light = false;
    // The colour pass of the whole picture can write the sensor's image too, which saves a pass.
    bool senses_in_color = false;
  };
  using Area = std::optional<batch::Rectangle>;

  batch::CullView CullViewOf(const scene::Viewpoint& viewpoint, image::Size size) const;
  // Lights a camera's picture, and has the scene pass plan it. With `for_probe` it is a rough one.
  const batch::FramePlan* SetUp(const batch::CullView& view, const glm::dquat& camera_rotation,
                                bool for_probe);
  // Draws a set of the maps, and has the scene pass plan the picture again with them.
  void Occlude(OccluderMaps& occluders, size_t set);
  // What a camera's effects come to in this frame.
  scene::Post PostOf(const FaceRequest& request, bool traced);
  bool DrawFeeds(const Request& request);
  std::optional<CameraImage> DrawCamera(const Request& request);
  std::optional<ViewImage> DrawFace(const FaceRequest& request);

  // Both draw the picture that is set up. The first draws only what its cached frame lacks, if it
  // can. With an `area`, the second draws into the targets that it is given.
  ViewTargets DrawChanges(const Job& job);
  void DrawPasses(const Job& job, const Area& area, ViewTargets& targets);
  // Readies `target` for a pass: with an `area` it clears that, and otherwise it takes a new one.
  Viewport Open(TargetRef& target, const Area& area, Format format,
                const glm::vec4& clear = glm::vec4(0), uint8_t samples = 1);
  // These two leave their last pass's receivers in `targets.depth`, if the plan or `depth` needs
  // them.
  void DrawOnce(const Job& job, const Area& area, const glm::dvec2& jitter, bool depth,
                ViewTargets& targets);
  // From what a colour pass drew to bytes of sRGB.
  TargetRef ToDisplay(const Job& job, TargetRef color);
  void DrawSmoothly(const Job& job, bool depth, ViewTargets& targets);

  RenderResources& resources_;
  ResidentScene& resident_;
  const Effort effort_{};
  UploadBudget& budget_;
  const batch::SceneLights lights_{};
  const std::vector<PlacedProbe> probes_{};
  // Of the picture that was last set up.
  FrameSetup setup_;
  Lighting lighting_;
  bool needs_receivers_ = false;
  DrawStats draw_stats_;
};

}  // namespace scenecast::render
