#include "server/render/filament/gpu_textures.h"

#include "server/render/filament/default_environment.h"

namespace scenecast::render {
namespace {

using filament::Texture;
using filament::TextureSampler;

TextureSampler::WrapMode WrapModeOf(assets::Wrap wrap) {
  if (wrap == assets::Wrap::kClamp) return TextureSampler::WrapMode::CLAMP_TO_EDGE;
  return wrap == assets::Wrap::kMirror ? TextureSampler::WrapMode::MIRRORED_REPEAT
                                       : TextureSampler::WrapMode::REPEAT;
}

}  // namespace

TextureSampler SamplerOf(const assets::TextureMap& map) {
  using Shrunk = TextureSampler::MinFilter;
  if (map.image == nullptr) return {};
  // By its mipmaps, and then by whether it is smooth.
  constexpr Shrunk kShrunk[3][2] = {{Shrunk::NEAREST, Shrunk::LINEAR},
                                    {Shrunk::NEAREST_MIPMAP_NEAREST, Shrunk::LINEAR_MIPMAP_NEAREST},
                                    {Shrunk::NEAREST_MIPMAP_LINEAR, Shrunk::LINEAR_MIPMAP_LINEAR}};
  TextureSampler sampler(
      kShrunk[static_cast<int>(map.mipmaps)][map.smooth_shrunk ? 1 : 0],
      map.smooth ? TextureSampler::MagFilter::LINEAR : TextureSampler::MagFilter::NEAREST,
      WrapModeOf(map.wrap_u), WrapModeOf(map.wrap_v), TextureSampler::WrapMode::REPEAT);
  sampler.setAnisotropy(static_cast<float>(map.anisotropy));
  return sampler;
}

GpuTexture::GpuTexture(Engine& engine, image::Size size, const Encoding& encoding)
    : engine_(engine),
      reservation_(engine.Reserve(1)),
      chain_(size, encoding),
      texture_(engine.Own(Texture::Builder()
                              .sampler(Texture::Sampler::SAMPLER_2D_ARRAY)
                              .width(chain_.SizeOf(0).width)
                              .height(chain_.SizeOf(0).height)
                              .depth(encoding.layers)
                              .levels(chain_.levels())
                              .format(encoding.srgb ? Texture::InternalFormat::SRGB8_A8
                                                    : Texture::InternalFormat::RGBA8)
                              .build(*engine))) {}

void GpuTexture::Fill(const image::Bitmap& bitmap, UploadBudget& budget) {
  while (chain_.bytes_left() > 0 && budget.Allows(chain_.bytes_left())) {
    const auto strip =
        std::make_shared<const MipChain::Strip>(chain_.Next(bitmap, kUploadStepBytes));
    texture_->setImage(*engine_, strip->level, 0, strip->top, strip->layer, strip->size.width,
                       strip->size.height, 1,
                       Lend<Texture::PixelBufferDescriptor>(
                           strip->rgba, strip, Texture::Format::RGBA, Texture::Type::UBYTE));
    engine_.NoteUpload(strip->rgba.size());
  }
}

GpuTextures::GpuTextures(Engine& engine)
    : engine_(engine), white_(std::make_shared<GpuTexture>(engine, image::Size{1, 1}, Encoding())) {
  UploadBudget unlimited(engine, {});
  white_->Fill({{1, 1}, {255, 255, 255, 255}}, unlimited);
}

GpuTextures::Ref GpuTextures::Of(const assets::ImageRef& image, const Encoding& encoding,
                                 UploadBudget& budget) {
  if (image == nullptr) return white_;
  const image::Bitmap& bitmap = image->bitmap;
  const std::pair key(image.get(), encoding);
  const auto found = entries_.find(key);
  Ref copy =
      found == entries_.end() || found->second.source.expired() ? nullptr : found->second.copy;
  if (copy == nullptr) {
    // Making it can sweep the cache, so nothing is inserted until it is made.
    if (!budget.Makes(MipChain(bitmap.size, encoding).bytes_left(),
                      [&] { copy = std::make_shared<GpuTexture>(engine_, bitmap.size, encoding); }))
      return nullptr;
    entries_[key] = {image, copy};
  }
  copy->Fill(bitmap, budget);
  return copy;
}

std::shared_ptr<const Texture> GpuTextures::CubeOf(
    const std::shared_ptr<const assets::Panorama>& panorama) {
  std::erase_if(cubes_, [](const auto& entry) { return entry.second.expired(); });
  if (auto found = cubes_[panorama.get()].lock()) return found;
  const auto held =
      std::make_shared<std::pair<std::shared_ptr<const void>, Engine::Owned<Texture>>>(
          panorama, NewCubeMap(engine_, panorama->side, panorama->levels.size()));
  for (size_t level = 0; level < panorama->levels.size(); ++level) {
    const std::vector<uint64_t>& texels = panorama->levels.at(level);
    held->second->setImage(*engine_, level,
                           Lend<Texture::PixelBufferDescriptor>(
                               texels, panorama, Texture::Format::RGBA, Texture::Type::HALF),
                           Texture::FaceOffsets(texels.size() / 6 * sizeof(uint64_t)));
    engine_.NoteUpload(texels.size() * sizeof(uint64_t));
  }
  std::shared_ptr<const Texture> cube(held, held->second.get());
  cubes_[panorama.get()] = cube;
  return cube;
}

void GpuTextures::DropOrphans() {
  std::erase_if(entries_, [](const auto& entry) {
    return entry.second.copy.use_count() == 1 && entry.second.source.expired();
  });
}

void GpuTextures::DropUnused() {
  std::erase_if(entries_, [](const auto& entry) { return entry.second.copy.use_count() == 1; });
}

}  // namespace scenecast::render
