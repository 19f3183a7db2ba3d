// Runs the passes of one planned picture, from its depth to its post effects.
#pragma once

#include "server/render/passes/camera_request.h"
#include "server/render/passes/render_resources.h"
#include "server/render/passes/view_image.h"

namespace scenecast::render {

bool AnyEffect(const scene::Post& post, bool assets::ShaderCode::*trait);
// The fog has the colour of a background that the tone mapper is to leave alone.
bool FogIsBackground(const CameraRequest& request, ResidentScene& resident,
                     const ToneMapping& mapping);

// The scene pass has the picture's plan.
class PicturePasses {
 public:
  struct Job {
    const FaceRequest& request;
    image::Size size;
    PostRoute post;
    const batch::FramePlan& plan;
    // It is drawn in half floats, and tone mapping follows as a pass.
    bool hdr = false;
    bool with_depth = false;
    std::optional<FloorSquare> floor;
    // How many sets the OccluderMaps have, and what draws one and lights the plan with it.
    size_t occluder_sets = 0;
    std::function<void(size_t)> occlude{};
    // Jittered pictures are averaged before the tone mapper, as on film.
    bool averages_light = false;
    // The colour pass of the whole picture can write the sensor's image too, which saves a pass.
    bool senses_in_color = false;
    bool contact_shadows = false;
    // As in the CullView, and in the Effort.
    float scale = 1;
    bool quick = false;
    std::optional<LitFog> lit_fog{};
  };

  using Area = std::optional<batch::Rectangle>;

  PicturePasses(RenderResources& resources, ResidentScene& resident, const Job& job,
                DrawStats& draw_stats)
      : resources_(resources), resident_(resident), job_(job), draw_stats_(draw_stats) {}

  // With an `area`, it draws into the targets that it is given.
  void Draw(const Area& area, ViewTargets& targets);

 private:
  // Readies `target` for a pass: with an `area` it clears that, and otherwise it takes a new one.
  Viewport Open(TargetRef& target, const Area& area, Format format,
                const glm::vec4& clear = glm::vec4(0), uint8_t samples = 1);
  // These two leave their last pass's receivers in `targets.depth`, if the plan or `depth` needs
  // them.
  void DrawOnce(const Area& area, const glm::dvec2& jitter, bool depth, ViewTargets& targets);
  // From what a colour pass drew to bytes of sRGB.
  TargetRef ToDisplay(TargetRef color);
  void DrawSmoothly(bool depth, ViewTargets& targets);

  // What decals do to the normals and the roughness of the surfaces in `receivers`. Null for
  // nothing.
  TargetRef DrawDecalFinishes(const TargetRef& receivers, const glm::dvec2& jitter);

  RenderResources& resources_;
  ResidentScene& resident_;
  const Job& job_;
  DrawStats& draw_stats_;
};

}  // namespace scenecast::render
