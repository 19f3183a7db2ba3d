#include "server/render/renderer.h"

#include "server/overlay/compositor.h"
#include "server/overlay/marks.h"
#include "server/render/passes/identities.h"
#include "server/render/passes/picker.h"
#include "server/render/warm_up.h"
#include "server/scene/viewpoint.h"
#include "wire/status_macros.h"

namespace scenecast::render {
namespace {

// Long enough that a run of stills finds its scene on the GPU.
constexpr double kLingerSeconds = 10;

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

// What no pane covers is `blank`, which is one pixel.
template <typename Value>
void Paste(std::vector<Value> part, const scene::Pane& pane, image::Size size,
           std::initializer_list<Value> blank, std::vector<Value>& whole) {
  if (part.empty() || pane.size == size) {
    whole = std::move(part);
    return;
  }
  while (whole.size() < size.pixels() * blank.size()) whole.insert(whole.end(), blank);
  const size_t row = pane.size.width * blank.size();
  for (size_t y = 0; y < pane.size.height; ++y)
    std::copy_n(&part[y * row], row,
                &whole[((pane.corner.y + y) * size.width + pane.corner.x) * blank.size()]);
}

class FilamentRenderer final : public Renderer {
 public:
  explicit FilamentRenderer(std::unique_ptr<Engine> engine)
      : owned_engine_(std::move(engine)), engine_(*owned_engine_), resources_(engine_) {
    engine_.OnPoolFull([this] { MakeRoom(); });
  }

  const DeviceInfo& device() const override { return engine_.device(); }

  std::optional<Picture> Attempt(const std::shared_ptr<scene::Scene>& scene,
                                 const std::shared_ptr<const scene::Shot>& shot,
                                 const RenderOptions& options) override {
    ResidentScene& resident = MakeResident(scene);
    stats_.nodes_synced += resident.Sync(shot);
    UploadProgress* progress = options.progress;
    const Seconds slice =
        std::chrono::milliseconds(scene->services().limits.upload_slice_milliseconds);
    UploadBudget budget(
        engine_, progress == nullptr ? std::nullopt : std::optional(slice * progress->stretch));
    std::optional<Picture> picture = Draw(resident, shot, options, budget);
    ++(picture ? stats_.frames : stats_.upload_slices);
    // A scene that brings new data faster than it is uploaded must still get its frame.
    if (!picture && budget.backlog() >= std::exchange(progress->backlog, budget.backlog()))
      progress->stretch *= 2;
    return picture;
  }

  void Synchronize(const std::shared_ptr<scene::Scene>& scene,
                   const std::shared_ptr<const scene::Shot>& shot) override {
    ResidentScene& resident = MakeResident(scene);
    stats_.nodes_synced += resident.Sync(shot);
    resident.Face(ViewpointOf(resident, shot->panes.front(), nullptr, "").position);
  }

  std::optional<PickResult> Look(const std::shared_ptr<scene::Scene>& scene,
                                 const std::shared_ptr<const scene::Shot>& shot,
                                 std::optional<uint64_t> moment,
                                 std::span<const scene::Sightline> lines) override {
    ResidentScene& resident = MakeResident(scene);
    stats_.nodes_synced += resident.Sync(shot);
    PickResult result{resident.replica().position()};
    const bool kept = resident.Revisit(moment.value_or(resident.past().moment()), shot, [&] {
      for (const scene::Sightline& line : lines)
        result.sightings.push_back(Sight(line, resident, resources_));
    });
    return kept ? std::optional(result) : std::nullopt;
  }

  std::pair<scene::Position, assets::Bounds> Measure(const std::shared_ptr<scene::Scene>& scene,
                                                     const std::shared_ptr<const scene::Shot>& shot,
                                                     const std::string& node) override {
    ResidentScene& resident = MakeResident(scene);
    stats_.nodes_synced += resident.Sync(shot);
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
    std::erase_if(kept_, [](const auto& entry) { return entry.first.expired(); });
    const size_t dropped = residents_.remove_if([](const ResidentScene& resident) {
      const scene::Scene& source = resident.source();
      return !source.status().ok() ||
             (!source.observed() &&
              source.services().now() > After(resident.last_synced(), kLingerSeconds));
    });
    for (ResidentScene& resident : residents_) {
      resident.past().Trim(resident.source().services().now());
      if (resident.heap() != nullptr &&
          resident.heap()->Wasteful(resident.source().totals().geometry_bytes))
        resident.heap() = nullptr;
    }
    const bool idle = dropped > 0 && residents_.empty();
    resources_.scene_pass.Trim(idle);
    engine_.DropUnusedWarmMemory();
    if (idle) {
      resources_.executor.Clear();
      resources_.shadows.Clear();
      resources_.typesetter.Clear();
    }
    engine_->flushAndWait();
  }

  RendererStats stats() const override {
    RendererStats stats = stats_;
    stats.resident_scenes = residents_.size();
    stats.engine_objects = engine_.objects();
    stats.textures = resources_.scene_pass.textures().size();
    stats.uploaded_bytes = engine_.uploaded_bytes();
    return stats;
  }

 private:
  ResidentScene& MakeResident(const std::shared_ptr<scene::Scene>& scene) {
    // Slots have 24 bits, and one that starts again has none stranded.
    residents_.remove_if([](const ResidentScene& resident) {
      return resident.items().table().stranded() > 1 << 22;
    });
    const auto found = std::ranges::find_if(residents_, [&](const ResidentScene& resident) {
      return &resident.source() == scene.get();
    });
    if (found == residents_.end())
      return residents_.emplace_front(engine_, scene, resources_.scene_pass.textures());
    residents_.splice(residents_.begin(), residents_, found);
    return *found;
  }

  // Any one scene fits the pool, so evicting the others always makes room for the one being drawn.
  void MakeRoom() {
    const uint64_t before = engine_.reserved();
    resources_.scene_pass.textures().DropUnused();
    if (engine_.reserved() < before) return;
    if (residents_.empty()) std::abort();
    residents_.pop_back();
  }

  // What a view keeps for one of its panes.
  struct Kept {
    History history;
    std::shared_ptr<CachedFrame> cached;
  };

  FrameRenderer::Order OrderFor(const RenderOptions& options, size_t pane) {
    FrameRenderer::Order order{.transparent = options.transparent};
    if (options.view == nullptr) return order;
    Kept& kept = kept_[options.view][pane];
    if (options.afresh) kept.history = {};
    order.history = &kept.history;
    if (!options.full_redraw) order.cached = &kept.cached;
    return order;
  }

  std::optional<Picture> Draw(ResidentScene& resident,
                              const std::shared_ptr<const scene::Shot>& shot,
                              const RenderOptions& options, UploadBudget& budget) {
    FrameRenderer frame_renderer(resources_, resident, shot->quality, budget);
    if (!frame_renderer.CaptureProbes(/*still=*/options.view == nullptr)) return std::nullopt;
    Picture picture{.position = resident.replica().position(),
                    .color = {shot->size},
                    .moment = resident.past().moment()};
    const bool highlights = HasHighlights(*shot);
    std::optional<scene::Rig> fresh;
    scene::Rig* rig = options.rig;
    if (rig == nullptr && shot->controller) rig = &fresh.emplace(shot);
    std::vector<glm::vec2> identities;
    for (scene::Pane pane : shot->panes) {
      const size_t number = picture.viewpoints.size();
      if (number == 0) TakeSeat(resident.replica(), options.viewer, pane, picture);
      const bool steered = number == 0 && shot->controller;
      picture.viewpoints.push_back(ViewpointOf(resident, pane, steered ? rig : nullptr,
                                               steered ? shot->controller->node : ""));
      FrameRenderer::Order order = OrderFor(options, number);
      order.viewpoint = picture.viewpoints.back();
      order.size = pane.size;
      order.identities = highlights || options.extras != Extras::kNone;
      std::optional<FrameRenderer::Exposure> exposure = frame_renderer.Shoot(order);
      if (!exposure) return std::nullopt;
      if (highlights) Highlight(*shot, resident.batcher(), exposure->identities, exposure->color);
      if (shot->authored.show_colliders())
        overlay::DrawColliders(resident.replica(), picture.viewpoints.back(),
                               resident.source().services().assets, exposure->color);
      if (options.extras == Extras::kNone) exposure->identities.clear();
      const uint8_t alpha = options.transparent ? 0 : 255;
      Paste<uint8_t>(std::move(exposure->color.rgba), pane, shot->size, {0, 0, 0, alpha},
                     picture.color.rgba);
      Paste(std::move(exposure->identities), pane, shot->size, {glm::vec2(0)}, identities);
    }
    picture.buttons = overlay::DrawPanels(
        overlay::OverlaysOf(resident.replica(), *shot, picture.viewpoints[0].lens.layer_mask,
                            options.viewer),
        {}, resources_.typesetter, picture.color);
    ReadIdentities(identities, resident.batcher(), options.extras == Extras::kDepthAndPartIds,
                   picture);
    if (shot->controller) picture.controller = rig->pose();
    const FrameRenderer::Findings& findings = frame_renderer.findings();
    picture.moving = findings.moving && !resident.replica().settings().manual_clock;
    picture.unsettled = findings.unsettled;
    picture.coarse_order = findings.coarse;
    picture.thinned_particles = findings.thinned;
    stats_.partial_frames += findings.partial ? 1 : 0;
    stats_.draws = findings.draws;
    stats_.items_drawn = findings.items;
    return picture;
  }

  std::unique_ptr<Engine> owned_engine_;
  Engine& engine_;
  RenderResources resources_;
  // By view, and then by pane.
  std::map<std::weak_ptr<const void>, std::map<size_t, Kept>, std::owner_less<>> kept_;
  // The latest drawn comes first.
  std::list<ResidentScene> residents_;
  RendererStats stats_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Renderer>> Renderer::Create(const std::string& device) {
  ASSIGN_OR_RETURN(std::unique_ptr<Engine> engine, Engine::Create(device));
  auto renderer = std::make_unique<FilamentRenderer>(std::move(engine));
  RETURN_IF_ERROR(WarmUp(*renderer));
  return renderer;
}

}  // namespace scenecast::render
