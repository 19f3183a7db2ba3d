#include "server/render/render_target.h"

#include <algorithm>

namespace scenecast::render {
namespace {

using filament::RenderTarget;
using filament::Texture;

constexpr size_t kMaxTargets = 16;
constexpr size_t kMaxPixels = size_t{32} << 20;

}  // namespace

RenderTarget* RenderTargets::Get(image::Size size, Texture::InternalFormat format) {
  const auto found = std::ranges::find_if(targets_, [&](const Target& target) {
    return target.size == size && target.format == format;
  });
  if (found != targets_.end()) {
    targets_.splice(targets_.begin(), targets_, found);
    return found->target.get();
  }
  size_t pixels = size.pixels();
  size_t count = 1;
  std::erase_if(targets_, [&](const Target& target) {
    pixels += target.size.pixels();
    return ++count > 2 && (count > kMaxTargets || pixels > kMaxPixels);
  });

  const auto attachment = [&](Texture::InternalFormat texels, Texture::Usage usage) {
    return engine_.Own(Texture::Builder()
                           .width(size.width)
                           .height(size.height)
                           .format(texels)
                           .usage(usage | Texture::Usage::SAMPLEABLE)
                           .build(*engine_));
  };
  Target target{size, format, attachment(format, Texture::Usage::COLOR_ATTACHMENT),
                attachment(Texture::InternalFormat::DEPTH32F, Texture::Usage::DEPTH_ATTACHMENT)};
  target.target = engine_.Own(RenderTarget::Builder()
                                  .texture(RenderTarget::COLOR, target.color.get())
                                  .texture(RenderTarget::DEPTH, target.depth.get())
                                  .build(*engine_));
  return targets_.emplace_front(std::move(target)).target.get();
}

}  // namespace scenecast::render
