#include "server/render/renderer.h"

#include <filament/Camera.h>
#include <filament/Material.h>
#include <filament/Renderer.h>
#include <filament/SwapChain.h>
#include <filament/View.h>
#include <filament/Viewport.h>

#include "server/render/render_target.h"
#include "server/render/resident_scene.h"
#include "server/render/warm_up.h"
#include "wire/status_macros.h"

namespace scenecast::render {
namespace {

using filament::Texture;

// Long enough that a run of stills finds its scene on the GPU.
constexpr double kLingerSeconds = 10;

struct Pass {
  Texture::InternalFormat target;
  Texture::Format format;
  Texture::Type type;
  bool shadows;
};
constexpr Pass kColorPass{Texture::InternalFormat::SRGB8_A8, Texture::Format::RGBA,
                          Texture::Type::UBYTE, true};
constexpr Pass kIdentityPass{Texture::InternalFormat::RG32F, Texture::Format::RG,
                             Texture::Type::FLOAT, false};

// Splits the identity pass, and renumbers its nodes to leave out those that no pixel shows.
void ReadIdentities(const std::vector<glm::vec2>& pixels, std::vector<std::string> nodes,
                    Picture& picture) {
  std::vector<uint32_t> renumbered(nodes.size() + 1);
  picture.depth.reserve(pixels.size());
  picture.ids.reserve(pixels.size());
  for (const glm::vec2& pixel : pixels) {
    const bool hit = pixel.x >= 1 && pixel.x <= static_cast<float>(nodes.size());
    picture.ids.push_back(hit ? static_cast<uint32_t>(pixel.x) : 0);
    picture.depth.push_back(hit ? pixel.y : 0);
    renumbered[picture.ids.back()] = hit ? 1 : 0;
  }
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (renumbered[i + 1] == 0) continue;
    picture.nodes.push_back(std::move(nodes[i]));
    renumbered[i + 1] = picture.nodes.size();
  }
  for (uint32_t& id : picture.ids) id = renumbered[id];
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
        gpu_assets_(engine_) {
    engine_.OnPoolFull([this] { MakeRoom(); });
    camera_->setExposure(1);
    view_->setCamera(camera_);
    // The direct path: straight into an sRGB target, with exact colours at half the cost.
    view_->setPostProcessingEnabled(false);
    view_->setScreenSpaceRefractionEnabled(false);
  }

  const DeviceInfo& device() const override { return engine_.device(); }

  Picture Render(const std::shared_ptr<scene::Scene>& scene,
                 const std::shared_ptr<const scene::Shot>& shot, bool depth_and_ids) override {
    ResidentScene& resident = MakeResident(scene);
    const ResidentScene::Synced synced = resident.Sync(shot);
    gpu_assets_.DropOrphans();
    stats_.nodes_synced += synced.nodes;
    ++stats_.frames;

    Picture picture{resident.replica().position(), synced.viewpoint, {shot->size}};
    Aim(resident.stage(), synced.viewpoint, shot->size);
    picture.color.rgba.resize(shot->size.pixels() * 4);
    Draw(kColorPass, glm::vec4(resident.replica().settings().background, 1), shot->size,
         std::as_writable_bytes(std::span(picture.color.rgba)));
    if (depth_and_ids) {
      std::vector<glm::vec2> pixels(shot->size.pixels());
      std::vector<std::string> nodes = resident.surfaces().BeginIdentityPass();
      Draw(kIdentityPass, glm::vec4(0), shot->size, std::as_writable_bytes(std::span(pixels)));
      resident.surfaces().EndIdentityPass();

      ReadIdentities(pixels, std::move(nodes), picture);
    }
    return picture;
  }

  void Trim() override {
    const size_t dropped = residents_.remove_if([](const ResidentScene& resident) {
      const scene::Scene& source = resident.source();
      return !source.status().ok() ||
             (!source.observed() &&
              source.services().now() > After(resident.last_synced(), kLingerSeconds));
    });
    if (dropped == 0) return;
    gpu_assets_.DropUnused();
    if (residents_.empty()) targets_.Clear();
    engine_->flushAndWait();
  }

  RendererStats stats() const override {
    RendererStats stats = stats_;
    stats.resident_scenes = residents_.size();
    stats.engine_objects = engine_.reserved();
    stats.textures = gpu_assets_.textures();
    return stats;
  }

 private:
  ResidentScene& MakeResident(const std::shared_ptr<scene::Scene>& scene) {
    const auto found = std::ranges::find_if(residents_, [&](const ResidentScene& resident) {
      return &resident.source() == scene.get();
    });
    if (found == residents_.end()) return residents_.emplace_front(engine_, gpu_assets_, scene);
    residents_.splice(residents_.begin(), residents_, found);
    return *found;
  }

  // Any one scene fits the pool, so evicting the others always makes room for the one being drawn.
  void MakeRoom() {
    const uint64_t before = engine_.reserved();
    gpu_assets_.DropUnused();
    if (engine_.reserved() < before) return;
    if (residents_.size() < 2) std::abort();
    residents_.pop_back();
  }

  void Aim(const Stage& stage, const scene::Viewpoint& viewpoint, image::Size size) {
    const scene::Lens& lens = viewpoint.lens;
    // Filament's own perspective has no far plane.
    camera_->setCustomProjection(ToFilament<filament::math::mat4>(viewpoint.clip_from_camera(size)),
                                 lens.near, lens.far);
    camera_->setModelMatrix(ToFilament(stage.FromWorld(viewpoint.world_from_camera())));
    // Filament lists the lights of each cell of the frustum in 65,536 entries, and leaves the cells
    // that do not fit unlit. This puts all that is visible in the first slice, whose 512 cells have
    // room for max_local_lights each.
    view_->setDynamicLightingOptions(static_cast<float>(lens.far),
                                     static_cast<float>(2 * lens.far));
    view_->setViewport({0, 0, size.width, size.height});
    view_->setScene(stage.scene.get());
  }

  void Draw(const Pass& pass, const glm::vec4& clear, image::Size size,
            std::span<std::byte> pixels) {
    filament::RenderTarget* target = targets_.Get(size, pass.target);
    view_->setRenderTarget(target);
    view_->setShadowingEnabled(pass.shadows);
    renderer_->setClearOptions({.clearColor = {clear.r, clear.g, clear.b, clear.a}, .clear = true});
    ResetUniformBinding();
    // Its result only advises skipping a frame to keep pace with a display.
    renderer_->beginFrame(swap_chain_.get());
    renderer_->render(view_.get());
    bool delivered = false;
    renderer_->readPixels(
        target, 0, 0, size.width, size.height,
        {pixels.data(), pixels.size(), pass.format, pass.type,
         [](void*, size_t, void* flag) { *static_cast<bool*>(flag) = true; }, &delivered});
    renderer_->endFrame();
    // Once is enough in practice. The driver holds our buffer until it says so, so there is no
    // giving up.
    while (!delivered) engine_->flushAndWait();
  }

  // When a uniform buffer that a draw used is deleted, Mesa also unbinds the one that is bound for
  // writing. Filament does not notice, and its next upload to that one is lost. Making and deleting
  // a buffer leaves both agreeing that none is bound.
  void ResetUniformBinding() {
    engine_->destroy(gpu_assets_.Material("identity").createInstance());
  }

  std::unique_ptr<Engine> owned_engine_;
  Engine& engine_;
  Engine::Owned<filament::SwapChain> swap_chain_;
  Engine::Owned<filament::Renderer> renderer_;
  OwnedEntity camera_entity_;
  filament::Camera* camera_;
  Engine::Owned<filament::View> view_;
  RenderTargets targets_;
  GpuAssets gpu_assets_;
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
