#include "server/render/filament/pass_executor.h"

#include <filament/Camera.h>
#include <filament/Viewport.h>

#include "server/render/filament/gl/gl_calls.h"

namespace scenecast::render {

PassExecutor::PassExecutor(Engine& engine)
    : engine_(engine),
      swap_chain_(engine.Own(engine->createSwapChain(16, 16))),
      renderer_(engine.Own(engine->createRenderer())),
      camera_entity_(engine),
      camera_(engine->createCamera(*camera_entity_)),
      unlit_(engine.Own(engine->createScene())),
      view_(engine.Own(engine->createView())),
      triangle_(engine.Own(filament::IndexBuffer::Builder().indexCount(3).build(*engine))),
      targets_(engine),
      pool_(engine) {
  static constexpr std::array<uint32_t, 3> kCorners = {0, 1, 2};
  triangle_->setBuffer(*engine, {kCorners.data(), sizeof(kCorners)});
  view_->setCamera(camera_);
  view_->setShadowingEnabled(false);
  view_->setScreenSpaceRefractionEnabled(false);
  view_->setPostProcessingEnabled(false);
}

void PassExecutor::Aim(const PassCamera& camera, const Viewport& viewport) {
  // Filament's own perspective has no far plane.
  camera_->setCustomProjection(ToFilament<filament::math::mat4>(camera.clip_from_camera),
                               camera.near, camera.far);
  camera_->setModelMatrix(ToFilament(glm::mat4_cast(camera.rotation)));
  // The second is the least that it takes.
  camera.glow ? camera_->setExposure(64, 1 / 25000.0F, 10) : camera_->setExposure(1);
  // This puts all that is visible in the first slice of Filament's cells, as light_plan.cc counts
  // on.
  view_->setDynamicLightingOptions(static_cast<float>(camera.far),
                                   static_cast<float>(2 * camera.far));
  view_->setViewport({static_cast<int32_t>(viewport.corner.x),
                      static_cast<int32_t>(viewport.corner.y), viewport.size.width,
                      viewport.size.height});
  view_->setScene(camera.scene != nullptr ? camera.scene : unlit_.get());
  view_->setRenderTarget(viewport.target);
  const scene::Post::Occlusion occlusion = camera.occlusion.value_or(scene::Post::Occlusion());
  view_->setAmbientOcclusionOptions({.radius = occlusion.radius,
                                     .bias = 0.01F * occlusion.radius,
                                     .intensity = occlusion.strength,
                                     .quality = filament::View::QualityLevel::MEDIUM,
                                     .upsampling = filament::View::QualityLevel::HIGH,
                                     .enabled = camera.occlusion.has_value(),
                                     .minHorizonAngleRad = 0.1F});
  const glm::vec4 clear = viewport.clear.value_or(glm::vec4(0));
  renderer_->setClearOptions({.clearColor = {clear.r, clear.g, clear.b, clear.a},
                              .clear = viewport.clear.has_value(),
                              .discard = false});
}

void PassExecutor::Draw(const PassCamera& camera, const Viewport& viewport,
                        std::span<const DrawPool::Request> requests,
                        const std::function<void(size_t, MaterialParameters&)>& set_up) {
  Aim(camera, viewport);
  filament::Scene& scene = *view_->getScene();
  const std::vector<filament::MaterialInstance*> instances =
      pool_.Begin(scene, requests, camera.rotation * glm::dvec3(0, 0, -1));
  for (size_t i = 0; i < instances.size(); ++i) {
    MaterialParameters parameters(*instances[i]);
    set_up(i, parameters);
  }
  // Beginning a frame puts the settings of every instance in the command ring at once. With
  // thousands that is most of the ring, so it must be empty before and after.
  const auto drain = [&] {
    if (instances.size() > Engine::kTurnoverBetweenFlushes) engine_.Drain();
  };
  drain();
  pool_.ResetUniformBinding();
  // Its result only advises skipping a frame to keep pace with a display.
  renderer_->beginFrame(swap_chain_.get());
  drain();
  renderer_->render(view_.get());
  renderer_->endFrame();
  pool_.End(scene);
  engine_.NoteTurnover(8);
}

void PassExecutor::Filter(const MaterialKey& material, const Viewport& viewport,
                          const SetUpFilter& set_up, const std::optional<batch::Rectangle>& only) {
  const DrawPool::Request request{
      .material = material, .indices = triangle(), .index_count = 3, .scissor = only};
  Draw({}, {viewport.target, viewport.size, viewport.corner, std::nullopt}, {&request, 1},
       [&](size_t, MaterialParameters& parameters) {
         parameters.SetDepthTest(false);
         set_up(parameters);
       });
}

TargetRef PassExecutor::Filter(const MaterialKey& material, image::Size size, Format format,
                               const SetUpFilter& set_up) {
  TargetRef target = targets_.Take(size, format);
  Filter(material, ViewportOf(*target), set_up);
  return target;
}

TargetRef PassExecutor::TakeMultisampled(image::Size size, Format format, uint8_t samples) {
  TargetRef target = targets_.Take(size, format, /*with_depth=*/true, samples);
  if (target->samples > 1 && !target->sample_buffers->attached()) {
    Draw({}, ViewportOf(*target), {}, nullptr);
    target->sample_buffers->Attach();
  }
  return target;
}

void PassExecutor::DrawIntoBoth(const Target& first, const Target& second,
                                absl::FunctionRef<void()> draw) {
  if (first.framebuffer == nullptr) {
    first.framebuffer = std::make_shared<uint32_t>();
    // A pass leaves its framebuffer bound.
    Draw({}, ViewportOf(first), {}, nullptr);
    engine_.OnDriverThread(
        [&engine = engine_, name = first.framebuffer, color = first.color.get()] {
          *name = FramebufferOf(engine.NameOf(color));
          if (*name == 0)
            engine.Fail(absl::InternalError("a target cannot be given a second texture"));
        });
  }
  const auto attach = [&](const Texture* texture) {
    engine_.OnDriverThread([&engine = engine_, name = first.framebuffer, texture] {
      if (*name != 0) SetSecondAttachment(*name, texture != nullptr ? engine.NameOf(texture) : 0);
    });
  };
  ClearRectangle(*second.target, {glm::uvec2(0), {second.size.width, second.size.height}},
                 glm::vec4(0));
  attach(second.color.get());
  draw();
  attach(nullptr);
}

bool PassExecutor::DrawsAny(absl::FunctionRef<void()> draw) {
  uint32_t query = 0;
  bool any = false;
  engine_.OnDriverThread([&] { query = BeginFragmentQuery(); });
  draw();
  engine_.OnDriverThread([&] { any = EndFragmentQuery(query); });
  engine_.Drain();
  return any;
}

void PassExecutor::ClearRectangle(const RenderTarget& target, const batch::Rectangle& rectangle,
                                  const glm::vec4& color) {
  const Texture* colors = target.getTexture(RenderTarget::COLOR);
  const Texture* depths = target.getTexture(RenderTarget::DEPTH);
  std::optional<uint32_t> layer;
  if (colors->getTarget() == Texture::Sampler::SAMPLER_2D_ARRAY)
    layer = target.getLayer(RenderTarget::COLOR);
  engine_.OnDriverThread([=, &engine = engine_] {
    render::ClearRectangle(engine.NameOf(colors), layer, engine.NameOf(depths), rectangle, color);
  });
}

void PassExecutor::Clear() {
  targets_.Clear();
  pool_.DropTailored();
}

}  // namespace scenecast::render
