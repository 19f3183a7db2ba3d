// Turns scenes into pictures. This header shows nothing of Filament.
//
// A frame passes through four stages, each on a thread of its own, so that they work on different
// frames: this thread plans it, Filament's makes the OpenGL calls, a third reads it back, and the
// view's encodes it.
#pragma once

#include "scenecast/v1/rays.pb.h"
#include "server/render/device.h"
#include "server/render/picture.h"
#include "server/render/scene_feed.h"
#include "server/render/settings.h"
#include "server/replica/cameras.h"
#include "server/replica/pick_ray.h"

namespace scenecast::render {

// What the attempts at one frame have in common. Start each frame with a new one.
struct UploadProgress {
  // Multiplies upload_slice_milliseconds.
  double stretch = 1;
  uint64_t backlog = UINT64_MAX;
};

// What a picture is for.
struct RenderOptions {
  v1::Channels channels{};
  bool transparent = false;
  // With it, an attempt uploads for one slice of time at most. If that is not enough it draws
  // nothing, and a later one goes on from there.
  UploadProgress* progress = nullptr;
  // Null for a still. The same for all frames of a view, which may then build on one another.
  std::shared_ptr<const void> view;
  // This frame of it must not, and is exact.
  bool afresh = false;
  // With this, a view that is in motion may be reduced so that its frames take no longer.
  std::optional<Seconds> frame_time;
  // The scene was edited again while the view's last frame was drawn.
  bool behind = false;
  // It is for a video encoder, so NV12 will do.
  bool video = false;
  // Empty for a still.
  std::string viewer;
  // For flow. A view's first frame has none.
  std::shared_ptr<const FlowOrigin> flow_origin{};
};

class ResidentScene;

// The renderer's copy of a scene, brought up to date. It lasts until the renderer's next call.
struct SyncedScene {
  ResidentScene& resident;
  std::shared_ptr<const scene::Shot> shot;
  const scene::Replica& replica;
  scene::Content content;
  // A picture's time counts from this.
  Instant start;
};

struct PickResult {
  scene::Position position;
  // One for each line.
  std::vector<scene::PickHit> pick_hits;
};

struct RendererStats {
  uint64_t frames = 0;
  // Those of them that kept part of an earlier one, and those that were reduced.
  uint64_t partial_frames = 0;
  uint64_t reduced_frames = 0;
  uint64_t shadow_maps_drawn = 0;
  uint64_t shadow_images_drawn = 0;
  uint64_t nodes_synced = 0;
  uint64_t resident_scenes = 0;
  uint64_t engine_objects = 0;
  uint64_t textures = 0;
  uint64_t video_memory_bytes = 0;
  uint64_t lod_memory_bytes = 0;
  uint64_t pending_lods = 0;
  uint64_t uploaded_bytes = 0;
  uint64_t upload_slices = 0;
  // Of the last frame.
  uint64_t draws = 0;
  uint64_t items_drawn = 0;
  // The processor time of each stage's thread, and how long the readback waited for the device.
  Seconds planning{};
  Seconds submitting{};
  Seconds reading{};
  Seconds waiting{};
};

// Make it, use it and destroy it on one thread.
class Renderer {
 public:
  using SceneRef = std::shared_ptr<SceneFeed>;
  using ShotRef = std::shared_ptr<const scene::Shot>;

  // `on_ready`, which may be null, is called on another thread whenever a picture has become ready.
  static absl::StatusOr<std::unique_ptr<Renderer>> Create(const RendererSettings& settings,
                                                          std::function<void()> on_ready = nullptr);
  virtual ~Renderer() = default;

  virtual const DeviceInfo& device() const = 0;
  // Whether it takes the path of FramePath::kGpu.
  virtual bool gpu_path() const = 0;
  // RENDER_FAILED once anything has gone wrong on the device. Only a new renderer can draw again.
  virtual absl::Status status() = 0;
  // The ID of the shader that made it fail by passing its loop budget, or 0.
  virtual uint32_t overrun_shader() const = 0;

  // A picture takes these two steps, and its cameras are chosen between them. The second starts it
  // on the device, and gives null if its uploads need another attempt.
  virtual SyncedScene Synchronize(const SceneRef& scene, const ShotRef& shot) = 0;
  virtual absl::StatusOr<PendingRef> Submit(const SyncedScene& scene, scene::Cameras cameras,
                                            const RenderOptions& options) = 0;
  // In place of the first, for another picture of the state that the last one had.
  virtual SyncedScene SwitchShot(const SyncedScene& scene, const ShotRef& shot) = 0;
  // In place of the second, to draw nothing.
  virtual FlowOrigin OriginOf(const SyncedScene& scene, const scene::Cameras& cameras) = 0;
  // Both steps, for a picture that has no view's controller.
  absl::StatusOr<PendingRef> Submit(const SceneRef& scene, const ShotRef& shot,
                                    const RenderOptions& options);
  // The whole of a still, with all its uploads.
  absl::StatusOr<std::shared_ptr<const Picture>> Render(const SceneRef& scene, const ShotRef& shot);

  // At a picture's moment, or else as the scene is now. Nothing if the moment is forgotten.
  virtual absl::StatusOr<std::optional<PickResult>> Pick(const SceneRef& scene, const ShotRef& shot,
                                                         std::optional<uint64_t> moment,
                                                         std::span<const scene::PickRay> lines) = 0;
  virtual absl::StatusOr<v1::RayHits> Trace(const SyncedScene& scene,
                                            const v1::TraceRaysRequest& request) = 0;
  // The request's own shot is not read.
  virtual std::pair<scene::Position, assets::Bounds> Measure(
      const SceneRef& scene, const ShotRef& shot, const v1::GetBoundsRequest& request) = 0;
  // Uploads the items that have changed, and draws nothing. Submit does that too.
  virtual void UploadItems(const SyncedScene& scene) = 0;
  // Drops the scenes that are closed. It returns when the driver thread has caught up.
  virtual void Trim() = 0;

  virtual RendererStats stats() const = 0;
};

}  // namespace scenecast::render
