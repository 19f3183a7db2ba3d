// The pixels of a texture's levels, made a strip at a time.
#pragma once

#include "server/assets/surface.h"

namespace scenecast::render {

// How an image becomes a texture.
struct Encoding {
  bool srgb = false;
  // Its colours are multiplied by its alpha, in linear light, where the GPU filters.
  bool premultiplied = false;
  bool mipmaps = false;
  uint32_t layers = 1;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 that the compiler compares with.
  auto operator<=>(const Encoding&) const = default;
};

class MipChain {
 public:
  struct Strip {
    uint32_t level = 0;
    uint32_t layer = 0;
    uint32_t top = 0;
    image::Size size;
    std::vector<uint8_t> rgba;
  };

  // `whole` is the image's, with all its layers.
  MipChain(image::Size whole, const Encoding& encoding);

  // Of one layer.
  image::Size SizeOf(uint32_t level) const {
    return {std::max(1U, size_.width >> level), std::max(1U, size_.height >> level)};
  }
  uint32_t levels() const { return levels_; }
  // In the strips that are still to come.
  uint64_t bytes_left() const { return bytes_left_; }

  // Of about `bytes`. `bitmap` is the same each time.
  Strip Next(const image::Bitmap& bitmap, size_t bytes);

 private:
  // Each texel is the mean of those that it covers in `source`, which is one layer.
  void Filter(const uint8_t* source, image::Size from, bool premultiply, Strip& strip) const;

  const Encoding encoding_{};
  const image::Size size_{};
  const uint32_t levels_{};
  uint64_t bytes_left_ = 0;
  // Of the next strip.
  uint32_t layer_ = 0;
  uint32_t level_ = 0;
  uint32_t top_ = 0;
  // The layer's level before this one, if that is not the first, and this one so far.
  std::vector<uint8_t> above_;
  std::vector<uint8_t> made_;
};

}  // namespace scenecast::render
