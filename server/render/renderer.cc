#include "server/render/renderer.h"

#include <filament/Camera.h>
#include <filament/Renderer.h>
#include <filament/SwapChain.h>
#include <filament/View.h>
#include <filament/Viewport.h>

#include "server/render/painter.h"
#include "server/render/render_target.h"
#include "server/render/resident_scene.h"
#include "server/render/warm_up.h"
#include "wire/status_macros.h"

namespace scenecast::render {
namespace {

using filament::Texture;

// Long enough that a run of stills finds its scene on the GPU.
constexpr double kLingerSeconds = 10;

struct Output {
  Texture::InternalFormat target;
  Texture::Format format;
  Texture::Type type;
};

Output OutputOf(Pass pass) {
  if (pass == Pass::kColor)
    return {Texture::InternalFormat::SRGB8_A8, Texture::Format::RGBA, Texture::Type::UBYTE};
  if (pass == Pass::kIdentity)
    return {Texture::InternalFormat::RG32F, Texture::Format::RG, Texture::Type::FLOAT};
  return {Texture::InternalFormat::RGBA32F, Texture::Format::RGBA, Texture::Type::FLOAT};
}

// Splits the identity pass, and turns its slots into places in a table of the nodes that show.
void ReadIdentities(const std::vector<glm::vec2>& pixels, const ResidentScene& resident, bool parts,
                    Picture& picture) {
  // By slot plus 1, and then by node.
  absl::flat_hash_map<uint32_t, uint32_t> places;
  std::map<std::string, std::vector<uint32_t>> shown;
  for (const glm::vec2& pixel : pixels) {
    const auto code = static_cast<uint32_t>(pixel.x);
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
    picture.ids.push_back(places[static_cast<uint32_t>(pixel.x)]);
    picture.depth.push_back(pixel.y);
  }
}

class FilamentRenderer final : public Renderer {
 public:
  explicit FilamentRenderer(std::unique_ptr<Engine> engine)
      : owned_engine_(std::move(engine)),
        engine_(*owned_engine_),
        swap_chain_(engine_.Own(engine_->createSwapChain(16, 16))),
        renderer_(engine_.Own(engine_->createRenderer())),
        camera_entity_(engine_),
        camera_(engine_->createCamera(*camera_entity_)),
        view_(engine_.Own(engine_->createView())),
        targets_(engine_),
        painter_(engine_) {
    engine_.OnPoolFull([this] { MakeRoom(); });
    camera_->setExposure(1);
    view_->setCamera(camera_);
    // The direct path: straight into an sRGB target, with exact colours at half the cost.
    view_->setPostProcessingEnabled(false);
    view_->setScreenSpaceRefractionEnabled(false);
  }

  const DeviceInfo& device() const override { return engine_.device(); }

  std::optional<Picture> Attempt(const std::shared_ptr<scene::Scene>& scene,
                                 const std::shared_ptr<const scene::Shot>& shot, Extras extras,
                                 Patience* patience) override {
    ResidentScene& resident = MakeResident(scene);
    const ResidentScene::Synced synced = resident.Sync(shot);
    const Seconds slice =
        std::chrono::milliseconds(scene->services().limits.upload_slice_milliseconds);
    UploadBudget budget(
        engine_, patience == nullptr ? std::nullopt : std::optional(slice * patience->stretch));
    const batch::FramePlan& plan = painter_.Prepare(resident, synced.viewpoint, shot->size, budget);
    stats_.nodes_synced += synced.nodes;
    if (patience != nullptr && budget.backlog() > 0) {
      // A scene that brings new data faster than it is uploaded must still get its frame.
      if (budget.backlog() >= std::exchange(patience->backlog, budget.backlog()))
        patience->stretch *= 2;
      ++stats_.upload_slices;
      return std::nullopt;
    }
    stats_.draws = plan.draws.size();
    stats_.pieces_drawn = plan.pieces;
    ++stats_.frames;

    const scene::Settings& settings = resident.replica().settings();
    Picture picture{.position = resident.replica().position(),
                    .viewpoint = synced.viewpoint,
                    .color = {shot->size},
                    .moving = (synced.moving || (plan.sways && settings.wind.frequency > 0)) &&
                              !settings.manual_clock,
                    .coarse_order = plan.coarse,
                    .thinned_particles = plan.thinned};
    Aim(resident.stage(), synced.viewpoint, shot->size);
    const Texture* receivers =
        plan.Projects() ? Draw(Pass::kReceivers, nullptr, glm::vec4(0), {}) : nullptr;
    picture.color.rgba.resize(shot->size.pixels() * 4);
    Draw(Pass::kColor, receivers, glm::vec4(settings.background, 1),
         std::as_writable_bytes(std::span(picture.color.rgba)));
    if (extras != Extras::kNone) {
      std::vector<glm::vec2> pixels(shot->size.pixels());
      Draw(Pass::kIdentity, nullptr, glm::vec4(0), std::as_writable_bytes(std::span(pixels)));
      ReadIdentities(pixels, resident, extras == Extras::kDepthAndPartIds, picture);
    }
    return picture;
  }

  void Synchronize(const std::shared_ptr<scene::Scene>& scene,
                   const std::shared_ptr<const scene::Shot>& shot) override {
    stats_.nodes_synced += MakeResident(scene).Sync(shot).nodes;
  }

  void Trim() override {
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
    painter_.Trim(idle);
    if (idle) targets_.Clear();
    engine_->flushAndWait();
  }

  RendererStats stats() const override {
    RendererStats stats = stats_;
    stats.resident_scenes = residents_.size();
    stats.engine_objects = engine_.objects();
    stats.textures = painter_.textures().size();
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
      return residents_.emplace_front(engine_, scene, painter_.textures());
    residents_.splice(residents_.begin(), residents_, found);
    return *found;
  }

  // Any one scene fits the pool, so evicting the others always makes room for the one being drawn.
  void MakeRoom() {
    const uint64_t before = engine_.reserved();
    painter_.textures().DropUnused();
    if (engine_.reserved() < before) return;
    if (residents_.empty()) std::abort();
    residents_.pop_back();
  }

  void Aim(const Stage& stage, const scene::Viewpoint& viewpoint, image::Size size) {
    const scene::Lens& lens = viewpoint.lens;
    // Filament's own perspective has no far plane.
    camera_->setCustomProjection(ToFilament<filament::math::mat4>(viewpoint.clip_from_camera(size)),
                                 lens.near, lens.far);
    camera_->setModelMatrix(ToFilament(glm::mat4_cast(viewpoint.rotation)));
    // Filament lists the lights of each cell of the frustum in 65,536 entries, and leaves the cells
    // that do not fit unlit. This puts all that is visible in the first slice, whose 512 cells have
    // room for max_local_lights each.
    view_->setDynamicLightingOptions(static_cast<float>(lens.far),
                                     static_cast<float>(2 * lens.far));
    view_->setViewport({0, 0, size.width, size.height});
    view_->setScene(stage.scene.get());
  }

  // At the size that the view was aimed with. It reads the result into `pixels` unless that is
  // empty, and returns the texture that holds it.
  const Texture* Draw(Pass pass, const Texture* receivers, const glm::vec4& clear,
                      std::span<std::byte> pixels) {
    const Output output = OutputOf(pass);
    const image::Size size{view_->getViewport().width, view_->getViewport().height};
    filament::RenderTarget* target = targets_.Get(size, output.target);
    view_->setRenderTarget(target);
    view_->setShadowingEnabled(pass == Pass::kColor);
    renderer_->setClearOptions({.clearColor = {clear.r, clear.g, clear.b, clear.a}, .clear = true});
    bool delivered = pixels.empty();
    // Its result only advises skipping a frame to keep pace with a display.
    const auto begin = [&] { renderer_->beginFrame(swap_chain_.get()); };
    painter_.Paint(pass, receivers, begin, [&] {
      renderer_->render(view_.get());
      if (!pixels.empty()) {
        renderer_->readPixels(
            target, 0, 0, size.width, size.height,
            {pixels.data(), pixels.size(), output.format, output.type,
             [](void*, size_t, void* flag) { *static_cast<bool*>(flag) = true; }, &delivered});
      }
      renderer_->endFrame();
    });
    // Once is enough in practice. The driver holds our buffer until it says so, so there is no
    // giving up.
    while (!delivered) engine_->flushAndWait();
    return target->getTexture(filament::RenderTarget::COLOR);
  }

  std::unique_ptr<Engine> owned_engine_;
  Engine& engine_;
  Engine::Owned<filament::SwapChain> swap_chain_;
  Engine::Owned<filament::Renderer> renderer_;
  OwnedEntity camera_entity_;
  filament::Camera* camera_;
  Engine::Owned<filament::View> view_;
  RenderTargets targets_;
  Painter painter_;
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
