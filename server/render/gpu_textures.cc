#include "server/render/gpu_textures.h"

#include <bit>

#include "server/assets/srgb.h"

namespace scenecast::render {
namespace {

using filament::Texture;
using filament::TextureSampler;

using Pixels = std::vector<uint8_t>;

// The product is taken in linear light, where the GPU filters.
Pixels Premultiplied(Pixels rgba) {
  static const auto kProducts = [] {
    std::array<std::array<uint8_t, 256>, 256> products{};
    for (int level = 0; level < 256; ++level) {
      const float linear = assets::LinearFromSrgb(static_cast<float>(level) / 255);
      for (int alpha = 0; alpha < 256; ++alpha) {
        products[alpha][level] =
            std::lround(255 * assets::SrgbFromLinear(linear * static_cast<float>(alpha) / 255));
      }
    }
    return products;
  }();
  for (size_t i = 0; i < rgba.size(); i += 4) {
    for (size_t channel = i; channel < i + 3; ++channel)
      rgba[channel] = kProducts[rgba[i + 3]][rgba[channel]];
  }
  return rgba;
}

TextureSampler::WrapMode WrapModeOf(assets::Wrap wrap) {
  if (wrap == assets::Wrap::kClamp) return TextureSampler::WrapMode::CLAMP_TO_EDGE;
  return wrap == assets::Wrap::kMirror ? TextureSampler::WrapMode::MIRRORED_REPEAT
                                       : TextureSampler::WrapMode::REPEAT;
}

}  // namespace

TextureSampler SamplerOf(const assets::TextureMap& map) {
  const bool smooth = map.smooth && map.image != nullptr;
  return {
      smooth ? TextureSampler::MinFilter::LINEAR_MIPMAP_LINEAR : TextureSampler::MinFilter::NEAREST,
      smooth ? TextureSampler::MagFilter::LINEAR : TextureSampler::MagFilter::NEAREST,
      WrapModeOf(map.wrap_u), WrapModeOf(map.wrap_v), TextureSampler::WrapMode::REPEAT};
}

GpuTexture::GpuTexture(Engine& engine, const std::shared_ptr<const assets::Image>& image,
                       Encoding encoding)
    : reservation(engine.Reserve(1)) {
  const image::Size size = image->bitmap.size;
  const auto levels = static_cast<uint8_t>(std::bit_width(std::max(size.width, size.height)));
  texture = engine.Own(Texture::Builder()
                           .width(size.width)
                           .height(size.height)
                           .levels(levels)
                           .format(encoding != Encoding::kData ? Texture::InternalFormat::SRGB8_A8
                                                               : Texture::InternalFormat::RGBA8)
                           .build(*engine));
  const auto pixels = encoding == Encoding::kPremultipliedSrgb
                          ? std::make_shared<const Pixels>(Premultiplied(image->bitmap.rgba))
                          : std::shared_ptr<const Pixels>(image, &image->bitmap.rgba);
  texture->setImage(*engine, 0,
                    Lend<Texture::PixelBufferDescriptor>(*pixels, pixels, Texture::Format::RGBA,
                                                         Texture::Type::UBYTE));
  engine.NoteUpload(image->bitmap.rgba.size());
  if (levels > 1) texture->generateMipmaps(*engine);
}

GpuTextures::GpuTextures(Engine& engine) : engine_(engine) {
  const assets::Image white{.bitmap = {{1, 1}, {255, 255, 255, 255}}};
  white_ = std::make_shared<const GpuTexture>(engine, std::make_shared<const assets::Image>(white),
                                              Encoding::kData);
}

GpuTextures::Ref GpuTextures::Of(const batch::DrawState& state, assets::MapSlot slot) {
  const std::shared_ptr<const assets::Image>& image = state.textured->maps[slot].image;
  if (image == nullptr) return white_;
  Encoding encoding = slot == assets::kBaseColorMap || slot == assets::kEmissiveMap
                          ? Encoding::kSrgb
                          : Encoding::kData;
  if (slot == assets::kBaseColorMap && state.premultiplied) encoding = Encoding::kPremultipliedSrgb;
  const std::pair key(image.get(), encoding);
  const auto found = entries_.find(key);
  if (found != entries_.end() && !found->second.source.expired()) return found->second.copy;
  // Making it can sweep the cache, so nothing is inserted until it is made.
  Ref copy = std::make_shared<const GpuTexture>(engine_, image, encoding);
  entries_[key] = {image, copy};
  return copy;
}

void GpuTextures::DropOrphans() {
  absl::erase_if(entries_, [](const auto& entry) {
    return entry.second.copy.use_count() == 1 && entry.second.source.expired();
  });
}

void GpuTextures::DropUnused() {
  absl::erase_if(entries_, [](const auto& entry) { return entry.second.copy.use_count() == 1; });
}

}  // namespace scenecast::render
