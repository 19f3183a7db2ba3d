#include "server/render/renderer.h"

#include "server/base/time/thread_time.h"
#include "server/render/adaptive_detail.h"
#include "server/render/passes/frame_renderer.h"
#include "server/render/passes/picker.h"
#include "server/render/resident_scenes.h"
#include "server/render/warm_up.h"
#include "server/replica/channels.h"
#include "server/replica/viewpoint.h"
#include "wire/status/status_macros.h"

namespace scenecast::render {
namespace {

using Purpose = AdaptiveDetail::Purpose;

// What a picture says of its state and its cameras.
Picture HeaderOf(const SyncedScene& scene, scene::Cameras cameras) {
  return {.position = scene.replica.position(),
          .viewpoints = std::move(cameras.viewpoints),
          .controller = cameras.controller,
          .color = {scene.shot->size},
          .moment = scene.resident.history().moment(),
          .seated = std::move(cameras.seated),
          .seat = std::move(cameras.seat),
          .timestamp = scene.replica.timestamp(),
          .up = scene.replica.settings().up};
}

// What a view's frames leave to its later ones.
struct ViewState {
  RedrawCosts costs;
  AdaptiveDetail detail;
  std::map<size_t, CameraState> panes;
  // As its last picture was.
  bool moving = false;
};

class FilamentRenderer final : public Renderer {
 public:
  FilamentRenderer(std::unique_ptr<Engine> engine, std::unique_ptr<ReadbackRing> readback,
                   const RendererSettings& settings)
      : engine_(std::move(engine)),
        readback_(std::move(readback)),
        redraw_(settings.redraw),
        resources_(*engine_, *readback_, settings),
        scenes_(*engine_, resources_, settings.limits) {}

  const DeviceInfo& device() const override { return engine_->device(); }
  bool gpu_path() const override { return resources_.gpu_path; }
  absl::Status status() override { return engine_->status(); }
  uint32_t overrun_shader() const override { return readback_->overrun_shader(); }

  SyncedScene Synchronize(const SceneRef& scene, const ShotRef& shot) override {
    const Instant start = SteadyNow();
    ResidentScene& resident = scenes_.Synchronized(scene, shot);
    return {resident, shot, resident.replica(), resident.content(), start};
  }

  SyncedScene SwitchShot(const SyncedScene& scene, const ShotRef& shot) override {
    if (!scene.shot->overrides.empty() || !shot->overrides.empty())
      scenes_.FinishPicturesOf(scene.resident);
    scene.resident.SwitchShot(shot);
    return {scene.resident, shot, scene.replica, scene.content, SteadyNow()};
  }

  FlowOrigin OriginOf(const SyncedScene& scene, const scene::Cameras& cameras) override {
    return {scene.replica.position(), scene.resident.ItemPoses(), cameras.viewpoints};
  }

  absl::StatusOr<v1::RayHits> Trace(const SyncedScene& scene,
                                    const v1::TraceRaysRequest& request) override {
    ASSIGN_OR_RETURN(const scene::RayBatch rays, scene::RayBatchOf(request, scene.replica));
    v1::RayHits hits = scene.resident.UseRayTracer().Trace(rays, request);
    *hits.mutable_position() = scene::ToProto(scene.replica.position());
    scene::WriteTimestamp(scene.replica.timestamp(), hits);
    return hits;
  }

  absl::StatusOr<PendingRef> Submit(const SyncedScene& scene, scene::Cameras cameras,
                                    const RenderOptions& options) override {
    RETURN_IF_ERROR(status());
    ResidentScene& resident = scene.resident;
    UploadProgress* progress = options.progress;
    const Seconds slice =
        std::chrono::milliseconds(resident.source().limits().upload_slice_milliseconds);
    UploadBudget budget(
        *engine_, progress == nullptr ? std::nullopt : std::optional(slice * progress->stretch));
    const std::shared_ptr<ViewState> view = StateOf(options.view);
    // Caps take the slots that earlier pictures may name.
    const auto cuts = [](const scene::Viewpoint& camera) { return !camera.lens.sections.empty(); };
    if (resident.batcher().is_cut() || std::ranges::any_of(cameras.viewpoints, cuts))
      scenes_.FinishPicturesOf(resident);
    std::shared_ptr<const FlowOrigin> origin;
    if (options.channels.flow() && view != nullptr)
      origin = std::make_shared<const FlowOrigin>(OriginOf(scene, cameras));
    Attempt attempt{resident, options, HeaderOf(scene, std::move(cameras)),
                    view,     budget,  scene.start};
    attempt.header.flow_origin = std::move(origin);
    const AdaptiveDetail::FrameKey key{scene.shot, attempt.header.viewpoints, resident.version(),
                                       resources_.lods.bytes()};
    const auto draw = [&](const AdaptiveDetail::FrameKey& drawn, int level, Purpose purpose) {
      return Draw(attempt, drawn, level, purpose);
    };

    PendingRef pending;
    if (view == nullptr) {
      pending = draw(key, 0, Purpose::kShown).pending;
    } else {
      const bool realtime = !resident.replica().settings().manual_clock;
      pending = view->detail.Next(key, options.afresh ? std::nullopt : options.frame_time,
                                  realtime && (view->moving || options.behind), draw);
    }
    Count(pending, attempt.draw_stats);
    stats_.shadow_maps_drawn += resident.shadows().TakeDrawCount();
    stats_.shadow_images_drawn += resident.shadow_images().TakeDrawCount();
    // A scene that brings new data faster than it is uploaded must still get its frame.
    if (pending == nullptr && progress != nullptr &&
        budget.backlog() >= std::exchange(progress->backlog, budget.backlog()))
      progress->stretch *= 2;
    RETURN_IF_ERROR(scenes_.FitMemory());
    return pending;
  }

  void UploadItems(const SyncedScene& scene) override {
    scene.resident.Face(
        scene::ChooseViewpoint(scene.replica, scene.shot->panes.front(), scene.content));
  }

  absl::StatusOr<std::optional<PickResult>> Pick(const SceneRef& scene, const ShotRef& shot,
                                                 std::optional<uint64_t> moment,
                                                 std::span<const scene::PickRay> lines) override {
    ResidentScene* resident = &scenes_.Synchronized(scene, shot);
    PickResult result{resident->replica().position()};
    const bool in_history = moment && *moment != resident->history().moment();
    if (in_history) {
      const std::shared_ptr<SceneFeed> earlier = resident->FeedAt(*moment);
      if (earlier == nullptr) return std::nullopt;
      resident = &scenes_.Synchronized(earlier, shot);
    }
    for (const scene::PickRay& line : lines)
      result.pick_hits.push_back(CastPickRay(line, *resident, resources_));
    if (in_history) {
      scenes_.DemoteLatest();
      // The pick is done, and the live copy fitted before it.
      scenes_.FitMemory().IgnoreError();
    }
    RETURN_IF_ERROR(status());
    return result;
  }

  std::pair<scene::Position, assets::Bounds> Measure(const SceneRef& scene, const ShotRef& shot,
                                                     const v1::GetBoundsRequest& request) override {
    const ResidentScene& resident = scenes_.Synchronized(scene, shot);
    return {resident.replica().position(), resident.batcher().BoundsOf(request)};
  }

  void Trim() override {
    std::erase_if(views_, [](const auto& entry) { return entry.first.expired(); });
    scenes_.Trim();
    engine_->DropUnusedWarmMemory();
    engine_->Drain();
  }

  void ResetFrameCounts() { stats_ = {}; }

  RendererStats stats() const override {
    RendererStats stats = stats_;
    stats.nodes_synced = scenes_.nodes_synced();
    stats.resident_scenes = scenes_.size();
    stats.engine_objects = engine_->objects();
    stats.textures = resources_.scene_pass.textures().size();
    stats.video_memory_bytes = engine_->memory_bytes();
    stats.lod_memory_bytes = resources_.lods.bytes();
    stats.pending_lods = resources_.lods.pending();
    stats.uploaded_bytes = engine_->uploaded_bytes();
    const ReadbackRing::Times times = readback_->times();
    stats.planning = ThreadTime();
    stats.submitting = times.driver;
    stats.reading = times.reading;
    stats.waiting = times.waiting;
    return stats;
  }

 private:
  // One call of Submit, which may draw several pictures.
  struct Attempt {
    ResidentScene& resident;
    const RenderOptions& options;
    Picture header;
    // Null for a still.
    std::shared_ptr<ViewState> view;
    UploadBudget& budget;
    // A picture's time counts from this, or from when the one before it came back.
    Instant start;
    // Of the last picture that is to be shown.
    DrawStats draw_stats;
  };

  std::shared_ptr<ViewState> StateOf(const std::shared_ptr<const void>& view) {
    if (view == nullptr) return nullptr;
    std::shared_ptr<ViewState>& state = views_[view];
    if (state == nullptr) state = std::make_shared<ViewState>(ViewState{RedrawCosts(gpu_path())});
    return state;
  }

  CameraRequest RequestFor(const Attempt& attempt, const AdaptiveDetail::FrameKey& key, size_t pane,
                           Purpose purpose) const {
    const RenderOptions& options = attempt.options;
    CameraRequest request{key.viewpoints[pane], key.shot->panes[pane], options.transparent,
                          key.shot->has_highlights};
    if (scene::WantsAny(options.channels))
      request.sensor = {scene::LeastOpacityOf(options.channels), options.channels.normals()};
    request.style = key.shot->style;
    request.notes = key.shot->authored.show_notes();
    request.traced = attempt.view == nullptr && key.shot->quality == scene::Quality::kHigh;
    if (attempt.view == nullptr || purpose == Purpose::kTrial) return request;
    request.state = &attempt.view->panes[pane];
    if (options.afresh) {
      for (FaceState& face : *request.state) face.history = {};
    }
    request.caches = redraw_ != Redraw::kFull;
    if (redraw_ == Redraw::kCheapest) request.costs = &attempt.view->costs;
    return request;
  }

  AdaptiveDetail::Frame Draw(Attempt& attempt, const AdaptiveDetail::FrameKey& key, int level,
                             Purpose purpose) {
    const std::shared_ptr<ViewState>& view = attempt.view;
    PictureReadback::Parts parts{attempt.header, key.shot, {}, attempt.start};
    const bool reducible = attempt.options.frame_time.has_value();
    FrameRenderer frame(resources_, attempt.resident,
                        {key.shot->quality, kDetailLevels.at(level), reducible,
                         reducible && !attempt.options.afresh},
                        attempt.budget);
    if (!frame.CaptureProbes(/*still=*/view == nullptr)) return {};
    for (size_t pane = 0; pane < key.viewpoints.size(); ++pane) {
      std::optional<CameraImage> image = frame.Draw(RequestFor(attempt, key, pane, purpose));
      if (!image) return {};
      parts.images.push_back(*std::move(image));
    }

    const DrawStats& draw_stats = frame.draw_stats();
    Picture& picture = parts.picture;
    picture.viewpoints = key.viewpoints;
    picture.moving = draw_stats.moving && !attempt.resident.replica().settings().manual_clock;
    picture.unsettled = draw_stats.unsettled;
    picture.reduced = draw_stats.reduced;
    picture.coarse_order = draw_stats.coarse;
    picture.thinned_particles = draw_stats.thinned;
    picture.dropped_lights = draw_stats.dropped_lights;
    if (purpose != Purpose::kTrial) attempt.draw_stats = draw_stats;
    if (view != nullptr) view->moving = picture.moving;
    // The time and the pixels of a refined frame say nothing of the quick ones.
    if (view != nullptr && !(reducible && draw_stats.refined)) {
      parts.on_finished = [=, partial = draw_stats.partial](const auto& finished, Seconds time) {
        if (level == 0) view->costs.Note(partial, time);
        view->detail.Finished(key, level, purpose, !partial, time, finished);
      };
    }
    RenderOptions options = attempt.options;
    options.video = options.video && purpose == Purpose::kShown;
    auto pending =
        std::make_shared<PictureReadback>(resources_, attempt.resident, options, std::move(parts));
    scenes_.Track(pending);
    return {std::move(pending), draw_stats.simplifiable, draw_stats.dropped_share};
  }

  void Count(const PendingRef& pending, const DrawStats& draw_stats) {
    ++(pending != nullptr ? stats_.frames : stats_.upload_slices);
    if (pending == nullptr) return;
    stats_.partial_frames += draw_stats.partial ? 1 : 0;
    stats_.reduced_frames += draw_stats.reduced ? 1 : 0;
    stats_.draws = draw_stats.draws;
    stats_.items_drawn = draw_stats.items;
  }

  const std::unique_ptr<Engine> engine_;
  const std::unique_ptr<ReadbackRing> readback_;
  const Redraw redraw_;
  RenderResources resources_;
  std::map<std::weak_ptr<const void>, std::shared_ptr<ViewState>, std::owner_less<>> views_;
  ResidentScenes scenes_;
  RendererStats stats_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Renderer>> Renderer::Create(const RendererSettings& settings,
                                                           std::function<void()> on_ready) {
  ASSIGN_OR_RETURN(std::unique_ptr<Engine> engine, Engine::Create(settings.device));
  ASSIGN_OR_RETURN(auto readback, ReadbackRing::Create(*engine, std::move(on_ready)));
  auto renderer =
      std::make_unique<FilamentRenderer>(std::move(engine), std::move(readback), settings);
  RETURN_IF_ERROR(WarmUp(*renderer));
  renderer->ResetFrameCounts();
  return renderer;
}

absl::StatusOr<PendingRef> Renderer::Submit(const SceneRef& scene, const ShotRef& shot,
                                            const RenderOptions& options) {
  const SyncedScene synced = Synchronize(scene, shot);
  return Submit(synced, scene::ChooseCameras(synced.replica, shot, synced.content, options.viewer),
                options);
}

absl::StatusOr<std::shared_ptr<const Picture>> Renderer::Render(const SceneRef& scene,
                                                                const ShotRef& shot) {
  ASSIGN_OR_RETURN(const PendingRef pending, Submit(scene, shot, {}));
  RETURN_IF_ERROR(pending->Finish());
  return pending->picture();
}

}  // namespace scenecast::render
