#include "server/render/renderer.h"

#include "server/limits/thread_time.h"
#include "server/render/adaptive_detail.h"
#include "server/render/passes/frame_renderer.h"
#include "server/render/passes/identities.h"
#include "server/render/passes/picker.h"
#include "server/render/resident_scenes.h"
#include "server/render/warm_up.h"
#include "server/scene/viewpoint.h"
#include "wire/status_macros.h"

namespace scenecast::render {
namespace {

using Purpose = AdaptiveDetail::Purpose;

scene::Viewpoint ViewpointOf(ResidentScene& resident, const scene::Pane& pane, scene::Rig* rig,
                             const std::string& followed) {
  const scene::Replica& replica = resident.replica();
  const auto content = [&] { return resident.FramedBounds(); };
  scene::Viewpoint viewpoint = scene::ChooseViewpoint(replica, pane, content);
  if (rig != nullptr) {
    scene::Rig::Scenery scenery{viewpoint, pane.size, content};
    if (const auto* node = replica.Find(followed);
        node != nullptr && assets::IsWithinReach(glm::dmat4(node->world_from_node)))
      scenery.followed = {node->world_from_node[3], replica.WorldRotationOf(*node)};
    viewpoint = rig->Steer(scenery);
  }
  return scene::Shaken(viewpoint, replica.position().tick);
}

// A pane that names no camera has the viewer's seat, if there is one.
void TakeSeat(const scene::Replica& replica, const std::string& viewer, scene::Pane& pane,
              Picture& picture) {
  for (const auto& [id, node] : replica.fixtures()) {
    const auto* seat = node->record->Find<scene::Seat>();
    if (seat == nullptr) continue;
    picture.seated.push_back(seat->viewer);
    if (seat->viewer != viewer || !pane.camera.empty() || pane.free_camera) continue;
    pane.camera = id;
    picture.seat = *seat;
  }
}

// What a picture says of its state and its cameras. It steers the view's controller.
Picture Describe(ResidentScene& resident, const Renderer::ShotRef& shot,
                 const RenderOptions& options) {
  Picture picture{.position = resident.replica().position(),
                  .color = {shot->size},
                  .moment = resident.past().moment()};
  std::optional<scene::Rig> fresh;
  scene::Rig* rig = options.rig;
  if (rig == nullptr && shot->controller) rig = &fresh.emplace(shot);
  for (scene::Pane pane : shot->panes) {
    const bool first = picture.viewpoints.empty();
    if (first) TakeSeat(resident.replica(), options.viewer, pane, picture);
    const bool steered = first && shot->controller;
    picture.viewpoints.push_back(ViewpointOf(resident, pane, steered ? rig : nullptr,
                                             steered ? shot->controller->node : ""));
  }
  if (shot->controller) picture.controller = rig->pose();
  return picture;
}

// What a view's frames leave to its later ones.
struct ViewState {
  struct Pane {
    History history;
    std::shared_ptr<CachedFrame> cached;
  };

  RedrawCosts costs;
  AdaptiveDetail detail;
  std::map<size_t, Pane> panes;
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

  absl::StatusOr<PendingRef> Submit(const SceneRef& scene, const ShotRef& shot,
                                    const RenderOptions& options) override {
    RETURN_IF_ERROR(status());
    const Instant start = SteadyNow();
    ResidentScene& resident = scenes_.Synchronized(scene, shot);
    UploadProgress* progress = options.progress;
    const Seconds slice = std::chrono::milliseconds(scene->limits().upload_slice_milliseconds);
    UploadBudget budget(
        *engine_, progress == nullptr ? std::nullopt : std::optional(slice * progress->stretch));
    const std::shared_ptr<ViewState> view = StateOf(options.view);
    Attempt attempt{resident, options, Describe(resident, shot, options), view, budget, start};
    const AdaptiveDetail::Subject subject{shot, attempt.header.viewpoints, resident.version(),
                                          resources_.lods.bytes()};
    const auto draw = [&](const AdaptiveDetail::Subject& drawn, int level, Purpose purpose) {
      return Draw(attempt, drawn, level, purpose);
    };

    PendingRef pending;
    if (view == nullptr) {
      pending = draw(subject, 0, Purpose::kShown).pending;
    } else {
      const bool realtime = !resident.replica().settings().manual_clock;
      pending = view->detail.Next(subject, options.afresh ? std::nullopt : options.frame_time,
                                  realtime && (view->moving || options.behind), draw);
    }
    Count(pending, attempt.findings);
    stats_.shadow_maps_drawn += resident.shadows().TakeDrawCount();
    // A scene that brings new data faster than it is uploaded must still get its frame.
    if (pending == nullptr && progress != nullptr &&
        budget.backlog() >= std::exchange(progress->backlog, budget.backlog()))
      progress->stretch *= 2;
    RETURN_IF_ERROR(scenes_.FitMemory());
    return pending;
  }

  void Synchronize(const SceneRef& scene, const ShotRef& shot) override {
    ResidentScene& resident = scenes_.Synchronized(scene, shot);
    resident.Face(ViewpointOf(resident, shot->panes.front(), nullptr, "").position);
  }

  absl::StatusOr<std::optional<PickResult>> Pick(const SceneRef& scene, const ShotRef& shot,
                                                 std::optional<uint64_t> moment,
                                                 std::span<const scene::Sightline> lines) override {
    ResidentScene& resident = scenes_.Synchronized(scene, shot);
    PickResult result{resident.replica().position()};
    const bool kept = resident.Revisit(moment.value_or(resident.past().moment()), shot, [&] {
      for (const scene::Sightline& line : lines)
        result.sightings.push_back(Sight(line, resident, resources_));
    });
    RETURN_IF_ERROR(status());
    return kept ? std::optional(result) : std::nullopt;
  }

  std::pair<scene::Position, assets::Bounds> Measure(const SceneRef& scene, const ShotRef& shot,
                                                     const std::string& node) override {
    const ResidentScene& resident = scenes_.Synchronized(scene, shot);
    assets::Bounds bounds;
    if (const auto* root = resident.replica().Find(node))
      resident.batcher().AddBounds(*root, bounds);
    for (const auto* any : node.empty() ? resident.replica().AllNodes()
                                        : std::vector<const scene::Replica::Node*>()) {
      if (any->parent == nullptr) resident.batcher().AddBounds(*any, bounds);
    }
    return {resident.replica().position(), bounds};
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
    FrameRenderer::Findings findings;
  };

  std::shared_ptr<ViewState> StateOf(const std::shared_ptr<const void>& view) {
    if (view == nullptr) return nullptr;
    std::shared_ptr<ViewState>& state = views_[view];
    if (state == nullptr) state = std::make_shared<ViewState>(ViewState{RedrawCosts(gpu_path())});
    return state;
  }

  FrameRenderer::Request RequestFor(const Attempt& attempt, const AdaptiveDetail::Subject& subject,
                                    size_t pane, Purpose purpose) const {
    const RenderOptions& options = attempt.options;
    FrameRenderer::Request request{subject.viewpoints[pane], subject.shot->panes[pane],
                                   options.transparent,
                                   HasHighlights(*subject.shot) || options.extras != Extras::kNone};
    if (attempt.view == nullptr || purpose == Purpose::kTrial) return request;
    ViewState::Pane& kept = attempt.view->panes[pane];
    if (options.afresh) kept.history = {};
    request.history = &kept.history;
    if (redraw_ != Redraw::kFull) request.cached = &kept.cached;
    if (redraw_ == Redraw::kCheapest) request.costs = &attempt.view->costs;
    return request;
  }

  AdaptiveDetail::Frame Draw(Attempt& attempt, const AdaptiveDetail::Subject& subject, int level,
                             Purpose purpose) {
    const std::shared_ptr<ViewState>& view = attempt.view;
    PictureReadback::Parts parts{attempt.header, subject.shot, {}, attempt.start};
    FrameRenderer frame(resources_, attempt.resident, subject.shot->quality,
                        kDetailLevels.at(level), attempt.options.frame_time.has_value(),
                        attempt.budget);
    if (!frame.CaptureProbes(/*still=*/view == nullptr)) return {};
    for (size_t pane = 0; pane < subject.viewpoints.size(); ++pane) {
      std::optional<ViewImage> image = frame.Draw(RequestFor(attempt, subject, pane, purpose));
      if (!image) return {};
      parts.images.push_back(*std::move(image));
    }

    const FrameRenderer::Findings& findings = frame.findings();
    Picture& picture = parts.picture;
    picture.viewpoints = subject.viewpoints;
    picture.moving = findings.moving && !attempt.resident.replica().settings().manual_clock;
    picture.unsettled = findings.unsettled;
    picture.reduced = findings.reduced;
    picture.coarse_order = findings.coarse;
    picture.thinned_particles = findings.thinned;
    if (purpose != Purpose::kTrial) attempt.findings = findings;
    if (view != nullptr) {
      view->moving = picture.moving;
      parts.on_finished = [=, partial = findings.partial](const auto& finished, Seconds time) {
        if (level == 0) view->costs.Note(partial, time);
        view->detail.Finished(subject, level, purpose, !partial, time, finished);
      };
    }
    RenderOptions options = attempt.options;
    options.video = options.video && purpose == Purpose::kShown;
    auto pending =
        std::make_shared<PictureReadback>(resources_, attempt.resident, options, std::move(parts));
    scenes_.Track(pending);
    return {std::move(pending), findings.simplifiable, findings.dropped_share};
  }

  void Count(const PendingRef& pending, const FrameRenderer::Findings& findings) {
    ++(pending != nullptr ? stats_.frames : stats_.upload_slices);
    if (pending == nullptr) return;
    stats_.partial_frames += findings.partial ? 1 : 0;
    stats_.reduced_frames += findings.reduced ? 1 : 0;
    stats_.draws = findings.draws;
    stats_.items_drawn = findings.items;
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

absl::StatusOr<std::shared_ptr<const Picture>> Renderer::Render(const SceneRef& scene,
                                                                const ShotRef& shot) {
  ASSIGN_OR_RETURN(const PendingRef pending, Submit(scene, shot, {}));
  RETURN_IF_ERROR(pending->Finish());
  return pending->picture();
}

}  // namespace scenecast::render
