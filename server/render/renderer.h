// Turns scenes into pictures. This header shows nothing of Filament.
#pragma once

#include <memory>

#include "image/bitmap.h"
#include "server/overlay/button.h"
#include "server/render/device.h"
#include "server/scene/rig.h"
#include "server/scene/scene.h"
#include "server/scene/seat.h"
#include "server/scene/sightline.h"

namespace scenecast::render {

// All of it comes from one state of the scene.
struct Picture {
  scene::Position position;
  // One for each of the shot's panes.
  std::vector<scene::Viewpoint> viewpoints;
  std::optional<scene::RigPose> controller;
  // sRGB, with straight alpha.
  image::Bitmap color;
  // The next tick of the scene's realtime clock would change it.
  bool moving = false;
  // It has some of the frames before it, so it would look better if it were drawn afresh.
  bool unsettled = false;
  // As in FrameInfo.
  bool coarse_order = false;
  bool thinned_particles = false;

  // Names its state, for Renderer::Look.
  uint64_t moment = 0;
  std::vector<overlay::Button> buttons;
  // The viewers that have a seat in the scene, and the one that it is from.
  std::vector<std::string> seated;
  std::optional<scene::Seat> seat;

  // The rest is filled in on request. still.proto defines the values.
  std::vector<float> depth;
  std::vector<uint32_t> ids;
  std::vector<std::string> nodes;
};

// What a picture comes with, beside its colour.
enum class Extras { kNone, kDepthAndIds, kDepthAndPartIds };

// What the attempts at one frame have in common. Start each frame with a new one.
struct UploadProgress {
  // Multiplies upload_slice_milliseconds.
  double stretch = 1;
  uint64_t backlog = UINT64_MAX;
};

// What a picture is for.
struct RenderOptions {
  Extras extras = Extras::kNone;
  bool transparent = false;
  // With it, an attempt uploads for one slice of time at most. If that is not enough it draws
  // nothing, and a later one goes on from there.
  UploadProgress* progress = nullptr;
  // Null for a still. The same for all frames of a view, which may then build on one another.
  std::shared_ptr<const void> view;
  // This frame of it must not.
  bool afresh = false;
  // A view's frame draws everything, though little has changed.
  bool full_redraw = false;
  // A view's controller, configured for the shot. Null has the shot's at its start.
  scene::Rig* rig = nullptr;
  // Empty for a still.
  std::string viewer;
};

struct PickResult {
  scene::Position position;
  // One for each line.
  std::vector<scene::Sighting> sightings;
};

struct RendererStats {
  uint64_t frames = 0;
  // Those of them that kept part of an earlier one.
  uint64_t partial_frames = 0;
  uint64_t nodes_synced = 0;
  uint64_t resident_scenes = 0;
  uint64_t engine_objects = 0;
  uint64_t textures = 0;
  uint64_t uploaded_bytes = 0;
  uint64_t upload_slices = 0;
  // Of the last frame.
  uint64_t draws = 0;
  uint64_t items_drawn = 0;
};

// Make it, use it and destroy it on one thread.
class Renderer {
 public:
  // `device` is "auto", "gpu", "software" or a device's number.
  static absl::StatusOr<std::unique_ptr<Renderer>> Create(const std::string& device);
  virtual ~Renderer() = default;

  virtual const DeviceInfo& device() const = 0;

  // Draws the scene as it is now. Everything that it needs is uploaded first.
  Picture Render(const std::shared_ptr<scene::Scene>& scene,
                 const std::shared_ptr<const scene::Shot>& shot) {
    return *Attempt(scene, shot, {});
  }

  virtual std::optional<Picture> Attempt(const std::shared_ptr<scene::Scene>& scene,
                                         const std::shared_ptr<const scene::Shot>& shot,
                                         const RenderOptions& options) = 0;

  // At a picture's moment, or else as the scene is now. Nothing if the moment is forgotten.
  virtual std::optional<PickResult> Look(const std::shared_ptr<scene::Scene>& scene,
                                         const std::shared_ptr<const scene::Shot>& shot,
                                         std::optional<uint64_t> moment,
                                         std::span<const scene::Sightline> lines) = 0;
  // The bounds of a node and all below it, or with none of the whole scene.
  virtual std::pair<scene::Position, assets::Bounds> Measure(
      const std::shared_ptr<scene::Scene>& scene, const std::shared_ptr<const scene::Shot>& shot,
      const std::string& node) = 0;

  // The first step of Render alone, which brings the renderer's copy of the scene up to date.
  virtual void Synchronize(const std::shared_ptr<scene::Scene>& scene,
                           const std::shared_ptr<const scene::Shot>& shot) = 0;

  // Drops the scenes that are closed, or that nobody has looked at for a while. It returns when
  // the driver has caught up.
  virtual void Trim() = 0;

  virtual RendererStats stats() const = 0;
};

}  // namespace scenecast::render
