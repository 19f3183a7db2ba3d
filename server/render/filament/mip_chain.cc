#include "server/render/filament/mip_chain.h"

#include <bit>

#include "server/assets/srgb.h"

namespace scenecast::render {
namespace {

// Between bytes and linear light.
struct Transfer {
  // Enough to tell the darkest levels of sRGB apart.
  static constexpr int kSteps = 255 * 64;

  explicit Transfer(bool srgb) {
    for (int i = 0; i < 256; ++i) {
      const float value = static_cast<float>(i) / 255;
      linear.at(i) = srgb ? assets::LinearFromSrgb(value) : value;
    }
    for (int i = 0; i <= kSteps; ++i) {
      const float value = static_cast<float>(i) / kSteps;
      bytes.at(i) = std::lround(255 * (srgb ? assets::SrgbFromLinear(value) : value));
    }
  }

  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
  uint8_t Encode(float value) const { return bytes[static_cast<int>(value * kSteps + 0.5F)]; }

  std::array<float, 256> linear{};
  std::array<uint8_t, kSteps + 1> bytes{};
};

const Transfer& TransferOf(bool srgb) {
  static const Transfer kSrgb(true);
  static const Transfer kLinear(false);
  return srgb ? kSrgb : kLinear;
}

}  // namespace

MipChain::MipChain(image::Size whole, const Encoding& encoding)
    : encoding_(encoding),
      size_{whole.width, whole.height / encoding.layers},
      levels_(encoding.mipmaps ? std::bit_width(std::max(size_.width, size_.height)) : 1) {
  for (uint32_t level = 0; level < levels_; ++level)
    bytes_left_ += SizeOf(level).pixels() * 4 * encoding.layers;
}

MipChain::Strip MipChain::Next(const image::Bitmap& bitmap, size_t bytes) {
  const image::Size size = SizeOf(level_);
  const auto rows =
      static_cast<uint32_t>(std::clamp<size_t>(bytes / 4 / size.width, 1, size.height - top_));
  Strip strip{level_, layer_, top_, {size.width, rows}};
  const uint8_t* first = &bitmap.rgba[layer_ * size_.pixels() * 4];
  if (level_ == 0 && !encoding_.premultiplied) {
    strip.rgba.assign(first + size_t{4} * top_ * size.width,
                      first + size_t{4} * (top_ + rows) * size.width);
  } else if (level_ <= 1) {
    Filter(first, size_, encoding_.premultiplied, strip);
  } else {
    Filter(above_.data(), SizeOf(level_ - 1), false, strip);
  }
  if (level_ > 0) made_.insert(made_.end(), strip.rgba.begin(), strip.rgba.end());
  bytes_left_ -= strip.rgba.size();
  top_ = (top_ + rows) % size.height;
  if (top_ > 0) return strip;
  above_ = std::move(made_);
  made_ = {};
  level_ = (level_ + 1) % levels_;
  if (level_ > 0) made_.reserve(SizeOf(level_).pixels() * 4);
  if (level_ == 0) ++layer_;
  return strip;
}

void MipChain::Filter(const uint8_t* source, image::Size from, bool premultiply,
                      Strip& strip) const {
  const Transfer& color = TransferOf(encoding_.srgb);
  const Transfer& alpha = TransferOf(false);
  const image::Size to = SizeOf(strip.level);
  strip.rgba.resize(strip.size.pixels() * 4);
  uint8_t* out = strip.rgba.data();
  for (uint32_t y = strip.top; y < strip.top + strip.size.height; ++y) {
    const glm::uvec2 rows = glm::uvec2(y, y + 1) * from.height / to.height;
    for (uint32_t x = 0; x < to.width; ++x, out += 4) {
      const glm::uvec2 columns = glm::uvec2(x, x + 1) * from.width / to.width;
      glm::vec4 sum(0);
      for (size_t row = rows.x; row < rows.y; ++row) {
        for (size_t column = columns.x; column < columns.y; ++column) {
          const uint8_t* in = &source[4 * (row * from.width + column)];
          const glm::vec3 rgb(color.linear[in[0]], color.linear[in[1]], color.linear[in[2]]);
          sum += glm::vec4(premultiply ? rgb * alpha.linear[in[3]] : rgb, alpha.linear[in[3]]);
        }
      }
      sum /= static_cast<float>((rows.y - rows.x) * (columns.y - columns.x));
      for (int c = 0; c < 4; ++c) out[c] = (c < 3 ? color : alpha).Encode(sum[c]);
    }
  }
}

}  // namespace scenecast::render
