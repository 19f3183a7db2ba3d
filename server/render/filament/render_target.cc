#include "server/render/filament/render_target.h"

#include <algorithm>

namespace scenecast::render {
namespace {

constexpr size_t kMaxTargets = 32;
constexpr size_t kMaxPixels = size_t{48} << 20;

}  // namespace

Engine::Owned<Texture> NewAttachment(Engine& engine, image::Size size, Format format,
                                     Texture::Sampler sampler, uint32_t layers, uint8_t levels) {
  auto texture =
      engine.Own(Texture::Builder()
                     .width(size.width)
                     .height(size.height)
                     .depth(layers)
                     .levels(levels)
                     .sampler(sampler)
                     .format(format)
                     .usage(Texture::Usage::SAMPLEABLE |
                            (format == Format::DEPTH32F ? Texture::Usage::DEPTH_ATTACHMENT
                                                        : Texture::Usage::COLOR_ATTACHMENT))
                     .build(*engine));
  if (sampler != Texture::Sampler::SAMPLER_CUBEMAP) engine.NoteName(texture.get());
  engine.NoteTurnover(1);
  return texture;
}

Engine::Owned<RenderTarget> NewRenderTarget(Engine& engine, Texture* color, Texture* depth,
                                            uint32_t layer, uint8_t level) {
  RenderTarget::Builder builder;
  builder.texture(RenderTarget::COLOR, color)
      .mipLevel(RenderTarget::COLOR, level)
      .texture(RenderTarget::DEPTH, depth);
  if (color->getTarget() == Texture::Sampler::SAMPLER_CUBEMAP) {
    builder.face(RenderTarget::COLOR, static_cast<RenderTarget::CubemapFace>(layer));
  } else {
    builder.layer(RenderTarget::COLOR, layer);
  }
  engine.NoteTurnover(1);
  return engine.Own(builder.build(*engine));
}

Engine::Owned<Texture> NewBlankTexture(Engine& engine) {
  static constexpr uint32_t kZeros = 0;
  auto texture = engine.Own(Texture::Builder().build(*engine));
  texture->setImage(*engine, 0,
                    {&kZeros, sizeof(kZeros), Texture::Format::RGBA, Texture::Type::UBYTE});
  return texture;
}

TargetRef RenderTargets::Take(image::Size size, Format format, bool with_depth, uint8_t samples) {
  samples = std::min<uint8_t>(samples, engine_.device().most_samples);
  const auto found = std::ranges::find_if(targets_, [&](const TargetRef& target) {
    return target.use_count() == 1 && target->size == size &&
           target->color->getFormat() == format && (target->depth != nullptr) == with_depth &&
           target->samples == samples;
  });
  if (found != targets_.end()) {
    targets_.splice(targets_.begin(), targets_, found);
    return *found;
  }
  size_t pixels = size.pixels() * samples;
  size_t count = 1;
  std::erase_if(targets_, [&](const TargetRef& target) {
    if (target.use_count() > 1) return false;
    pixels += target->size.pixels() * target->samples;
    return ++count > kMaxTargets || pixels > kMaxPixels;
  });

  Target target{size, NewAttachment(engine_, size, format)};
  if (with_depth) target.depth = NewAttachment(engine_, size, Format::DEPTH32F);
  target.samples = samples;
  if (samples > 1)
    target.sample_buffers =
        std::make_unique<SampleBuffers>(engine_, *target.color, *target.depth, samples);
  target.target = NewRenderTarget(engine_, target.color.get(), target.depth.get());
  return targets_.emplace_front(std::make_shared<const Target>(std::move(target)));
}

}  // namespace scenecast::render
