#include "server/render/filament/data_texture.h"

namespace scenecast::render {
namespace {

using filament::Texture;

}  // namespace

void DataTexture::Allocate(size_t texels) {
  rows_ = std::max<size_t>(1, (texels + width_ - 1) / width_);
  texture_ = nullptr;
  texture_ = engine_.Own(Texture::Builder()
                             .width(width_)
                             .height(rows_)
                             .format(Texture::InternalFormat::RGBA32UI)
                             .build(*engine_));
  engine_.NoteTurnover(1);
}

void DataTexture::Write(size_t first_texel, std::span<const std::byte> bytes) {
  // The end of a row, then whole rows, then the start of one.
  while (!bytes.empty()) {
    const size_t texels = bytes.size() / kTexelBytes;
    const uint32_t x = first_texel % width_;
    const uint32_t width = std::min<size_t>(width_ - x, texels);
    const uint32_t height = width == width_ ? texels / width_ : 1;
    const auto part = bytes.first(kTexelBytes * width * height);
    const auto copy = std::make_shared<const std::vector<std::byte>>(part.begin(), part.end());
    texture_->setImage(*engine_, 0, x, first_texel / width_, width, height,
                       Lend<Texture::PixelBufferDescriptor>(
                           *copy, copy, Texture::Format::RGBA_INTEGER, Texture::Type::UINT));
    engine_.NoteUpload(part.size());
    first_texel += size_t{width} * height;
    bytes = bytes.subspan(part.size());
  }
}

}  // namespace scenecast::render
