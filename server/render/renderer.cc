#include "server/render/renderer.h"

#include "server/overlay/compositor.h"
#include "server/render/shooter.h"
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

// Splits the identity pass, and turns its slots into places in a table of the nodes that show.
void ReadIdentities(const std::vector<glm::vec2>& pixels, const ResidentScene& resident, bool parts,
                    Picture& picture) {
  // By slot plus 1, and then by node.
  absl::flat_hash_map<uint32_t, uint32_t> places;
  std::map<std::string, std::vector<uint32_t>> shown;
  for (const glm::vec2& pixel : pixels) {
    const auto code = static_cast<uint32_t>(pixel.y);
    if (!places.try_emplace(code, 0).second || code == 0) continue;
    shown[resident.batcher().NameOf(code - 1, parts)].push_back(code);
  }
  for (const auto& [id, codes] : shown) {
    picture.nodes.emplace_back(id);
    for (const uint32_t code : codes) places[code] = picture.nodes.size();
  }
  picture.depth.reserve(pixels.size());
  picture.ids.reserve(pixels.size());
  for (const glm::vec2& pixel : pixels) {
    picture.ids.push_back(places[static_cast<uint32_t>(pixel.y)]);
    picture.depth.push_back(pixel.x);
  }
}

class FilamentRenderer final : public Renderer {
 public:
  explicit FilamentRenderer(std::unique_ptr<Engine> engine)
      : owned_engine_(std::move(engine)), engine_(*owned_engine_), equipment_(engine_) {
    engine_.OnPoolFull([this] { MakeRoom(); });
  }

  const DeviceInfo& device() const override { return engine_.device(); }

  std::optional<Picture> Attempt(const std::shared_ptr<scene::Scene>& scene,
                                 const std::shared_ptr<const scene::Shot>& shot,
                                 const Occasion& occasion) override {
    ResidentScene& resident = MakeResident(scene);
    stats_.nodes_synced += resident.Sync(shot);
    Patience* patience = occasion.patience;
    const Seconds slice =
        std::chrono::milliseconds(scene->services().limits.upload_slice_milliseconds);
    UploadBudget budget(
        engine_, patience == nullptr ? std::nullopt : std::optional(slice * patience->stretch));
    std::optional<Picture> picture = Draw(resident, shot, occasion, budget);
    ++(picture ? stats_.frames : stats_.upload_slices);
    // A scene that brings new data faster than it is uploaded must still get its frame.
    if (!picture && budget.backlog() >= std::exchange(patience->backlog, budget.backlog()))
      patience->stretch *= 2;
    return picture;
  }

  void Synchronize(const std::shared_ptr<scene::Scene>& scene,
                   const std::shared_ptr<const scene::Shot>& shot) override {
    ResidentScene& resident = MakeResident(scene);
    stats_.nodes_synced += resident.Sync(shot);
    resident.Face(ViewpointOf(resident, shot->panes.front(), nullptr, "").position);
  }

  void Trim() override {
    std::erase_if(histories_, [](const auto& entry) { return entry.first.expired(); });
    const size_t dropped = residents_.remove_if([](const ResidentScene& resident) {
      const scene::Scene& source = resident.source();
      return !source.status().ok() ||
             (!source.observed() &&
              source.services().now() > After(resident.last_synced(), kLingerSeconds));
    });
    for (ResidentScene& resident : residents_) {
      if (resident.heap() != nullptr &&
          resident.heap()->Wasteful(resident.source().totals().geometry_bytes))
        resident.heap() = nullptr;
    }
    const bool idle = dropped > 0 && residents_.empty();
    equipment_.painter.Trim(idle);
    engine_.DropUnusedWarmMemory();
    if (idle) {
      equipment_.canvas.Clear();
      equipment_.shadows.Clear();
      equipment_.typesetter.Clear();
    }
    engine_->flushAndWait();
  }

  RendererStats stats() const override {
    RendererStats stats = stats_;
    stats.resident_scenes = residents_.size();
    stats.engine_objects = engine_.objects();
    stats.textures = equipment_.painter.textures().size();
    stats.uploaded_bytes = engine_.uploaded_bytes();
    return stats;
  }

 private:
  ResidentScene& MakeResident(const std::shared_ptr<scene::Scene>& scene) {
    // Slots have 24 bits, and one that starts again has none stranded.
    residents_.remove_if([](const ResidentScene& resident) {
      return resident.pieces().table().stranded() > 1 << 22;
    });
    const auto found = std::ranges::find_if(residents_, [&](const ResidentScene& resident) {
      return &resident.source() == scene.get();
    });
    if (found == residents_.end())
      return residents_.emplace_front(engine_, scene, equipment_.painter.textures());
    residents_.splice(residents_.begin(), residents_, found);
    return *found;
  }

  // Any one scene fits the pool, so evicting the others always makes room for the one being drawn.
  void MakeRoom() {
    const uint64_t before = engine_.reserved();
    equipment_.painter.textures().DropUnused();
    if (engine_.reserved() < before) return;
    if (residents_.empty()) std::abort();
    residents_.pop_back();
  }

  // Null for a still.
  History* HistoryOf(const Occasion& occasion, size_t pane) {
    if (occasion.view == nullptr) return nullptr;
    History& history = histories_[occasion.view][pane];
    if (occasion.afresh) history = {};
    return &history;
  }

  std::optional<Picture> Draw(ResidentScene& resident,
                              const std::shared_ptr<const scene::Shot>& shot,
                              const Occasion& occasion, UploadBudget& budget) {
    Shooter shooter(equipment_, resident, shot->quality, budget);
    if (!shooter.CaptureProbes(/*still=*/occasion.view == nullptr)) return std::nullopt;
    Picture picture{.position = resident.replica().position(), .color = {shot->size}};
    scene::Rig fresh;
    fresh.Configure(shot);
    scene::Rig& rig = occasion.rig != nullptr ? *occasion.rig : fresh;
    std::vector<glm::vec2> identities;
    for (const scene::Pane& pane : shot->panes) {
      const size_t number = picture.viewpoints.size();
      const bool steered = number == 0 && shot->controller;
      picture.viewpoints.push_back(ViewpointOf(resident, pane, steered ? &rig : nullptr,
                                               steered ? shot->controller->node : ""));
      std::optional<Shooter::Exposure> exposure =
          shooter.Shoot({picture.viewpoints.back(), pane.size, occasion.transparent,
                         occasion.extras != Extras::kNone, HistoryOf(occasion, number)});
      if (!exposure) return std::nullopt;
      const uint8_t alpha = occasion.transparent ? 0 : 255;
      Paste<uint8_t>(std::move(exposure->color.rgba), pane, shot->size, {0, 0, 0, alpha},
                     picture.color.rgba);
      Paste(std::move(exposure->identities), pane, shot->size, {glm::vec2(0)}, identities);
    }
    overlay::DrawPanels(
        overlay::OverlaysOf(resident.replica(), *shot, picture.viewpoints[0].lens.layer_mask), {},
        equipment_.typesetter, picture.color);
    ReadIdentities(identities, resident, occasion.extras == Extras::kDepthAndPartIds, picture);
    if (shot->controller) picture.controller = rig.pose();
    const Shooter::Findings& findings = shooter.findings();
    picture.moving = findings.moving && !resident.replica().settings().manual_clock;
    picture.unsettled = findings.unsettled;
    picture.coarse_order = findings.coarse;
    picture.thinned_particles = findings.thinned;
    stats_.draws = findings.draws;
    stats_.pieces_drawn = findings.pieces;
    return picture;
  }

  std::unique_ptr<Engine> owned_engine_;
  Engine& engine_;
  Equipment equipment_;
  // By view, and then by pane.
  std::map<std::weak_ptr<const void>, std::map<size_t, History>, std::owner_less<>> histories_;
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
