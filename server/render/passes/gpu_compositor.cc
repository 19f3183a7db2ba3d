#include "server/render/passes/gpu_compositor.h"

namespace scenecast::render {
namespace {

struct Layer {
  // From the bottom left.
  batch::Rectangle area;
  // The pane that it is, or that it lies on.
  const ViewImage* image = nullptr;
  // Null for the pane itself.
  GpuTextures::Ref panel;
  glm::vec4 tint{1};
  float hidden_before = 0;
};

// `corner` is its top left pixel.
batch::Rectangle AreaOf(const glm::uvec2& corner, image::Size size, image::Size whole) {
  return {{corner.x, whole.height - corner.y - size.height},
          {corner.x + size.width, whole.height - corner.y}};
}

glm::vec4 SharesOf(const batch::Rectangle& area, image::Size whole) {
  const glm::vec2 size(whole.width, whole.height);
  return {glm::vec2(area.low) / size, glm::vec2(area.high - area.low) / size};
}

}  // namespace

TargetRef GpuCompositor::Composite(std::span<const ViewImage> images,
                                   std::span<const overlay::PlacedPanel> overlays, image::Size size,
                                   std::vector<overlay::Button>& buttons) {
  UploadBudget unlimited(executor_.engine(), {});
  std::vector<Layer> layers;
  const auto add_panel = [&](const overlay::PlacedPanel& placed, const scene::Pane& pane,
                             const ViewImage& image) {
    const overlay::PanelCache::Sprite sprite = panels_.Of(placed, pane.size);
    if (sprite.button) buttons.push_back(*sprite.button);
    if (sprite.image == nullptr) return;
    layers.push_back({AreaOf(pane.corner + sprite.corner, sprite.image->bitmap.size, size), &image,
                      textures_.Of(sprite.image, {.srgb = true}, unlimited), glm::vec4(1),
                      placed.hidden_before()});
  };
  for (const ViewImage& image : images) {
    const batch::Rectangle area = AreaOf(image.pane.corner, image.pane.size, size);
    layers.push_back({area, &image});
    const size_t earlier = buttons.size();
    for (const overlay::PlacedPanel& label : image.labels) add_panel(label, image.pane, image);
    // Only overlays can be pressed.
    buttons.resize(earlier);
    if (const glm::vec4& fade = image.fade; fade.a > 0)
      layers.push_back(
          {area, &image, textures_.Of(nullptr, {}, unlimited), {glm::vec3(fade) * fade.a, fade.a}});
  }
  for (const overlay::PlacedPanel& placed : overlays) add_panel(placed, {.size = size}, images[0]);

  const ViewImage& first = images[0];
  if (layers.size() == 1 && first.targets.color->size == size && !first.stray_alpha)
    return first.targets.color;
  std::vector<DrawPool::Request> requests;
  requests.reserve(layers.size());
  for (const Layer& layer : layers) {
    requests.push_back({.material = {layer.panel == nullptr ? "layer_0" : "layer_1"},
                        .indices = executor_.triangle(),
                        .index_count = 3,
                        .scissor = layer.area});
  }
  TargetRef whole = executor_.targets().Take(size, Format::SRGB8_A8);
  executor_.Draw(
      {}, ViewportOf(*whole, {0, 0, 0, 1}), requests,
      [&](size_t i, MaterialParameters& parameters) {
        const Layer& layer = layers[i];
        const ViewTargets& targets = layer.image->targets;
        const scene::Pane& pane = layer.image->pane;
        const Texture* color = TextureOf(targets.color);
        parameters.Set("area", SharesOf(layer.area, size));
        parameters.Set("tint", layer.tint);
        parameters.Set("hiddenBefore", layer.hidden_before);
        parameters.Set("depthArea", SharesOf(AreaOf(pane.corner, pane.size, size), size));
        parameters.Set("pane", color, targets.color->size == pane.size ? Sampler() : kSmooth);
        parameters.Set("depth", targets.depth != nullptr ? TextureOf(targets.depth) : color);
        parameters.Set("panel", layer.panel != nullptr ? layer.panel->get() : textures_.white());
      });
  return whole;
}

TargetRef GpuCompositor::ToNv12(const TargetRef& picture) {
  const image::Size size = picture->size;
  TargetRef planes = executor_.targets().Take(
      {size.width + size.width % 2, (size.height + 1) / 2 * 3}, Format::R8);
  executor_.Filter({"nv12"}, ViewportOf(*planes), [&](MaterialParameters& parameters) {
    parameters.Set("source", TextureOf(picture));
  });
  return planes;
}

}  // namespace scenecast::render
