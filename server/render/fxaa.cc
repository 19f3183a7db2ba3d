#include "server/render/fxaa.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "image/widest_vectors.h"

namespace scenecast::render {
namespace {

// A pixel is at an edge if its neighbours' luma spans this much, and an eighth of the brightest.
constexpr uint8_t kLeastContrast = 10;
// How far along an edge its ends are looked for. The luma has a border this wide.
constexpr ptrdiff_t kReach = 12;

// A share of a neighbour's colour, in 256ths.
struct Blend {
  ptrdiff_t toward = 0;
  int share = 0;
};

// `middle` points into the luma. The result's `toward` is a step through that.
Blend BlendAt(const uint8_t* middle, ptrdiff_t stride) {
  const auto bend = [&](ptrdiff_t at, ptrdiff_t step) {
    return std::abs(middle[at - step] + middle[at + step] - 2 * middle[at]);
  };
  const bool level = bend(-1, stride) + 2 * bend(0, stride) + bend(1, stride) >=
                     bend(-stride, 1) + 2 * bend(0, 1) + bend(stride, 1);
  const ptrdiff_t along = level ? 1 : stride;
  ptrdiff_t across = level ? stride : 1;
  if (std::abs(middle[-across] - *middle) > std::abs(middle[across] - *middle)) across = -across;
  const int rise = middle[across] - *middle;

  // An edge is a staircase. A pixel near the end of a step where its own colour gives way is partly
  // covered by the other.
  struct End {
    int distance = 1;
    int change = 0;
  };
  const auto end_of = [&](ptrdiff_t step) {
    End end;
    for (const uint8_t* at = middle + step;; at += step, ++end.distance) {
      end.change = at[0] + at[across] - middle[0] - middle[across];
      if (2 * std::abs(end.change) >= std::abs(rise) || end.distance == kReach) return end;
    }
  };
  const End one = end_of(along);
  const End other = end_of(-along);
  const End& nearer = one.distance < other.distance ? one : other;
  const int of_step = nearer.change * rise > 0 ? 128 - 128 * (2 * nearer.distance - 1) /
                                                           (one.distance + other.distance - 1)
                                               : 0;

  // What is thinner than a pixel has no steps, and is softened by how much it stands out.
  const int sides = middle[-1] + middle[1] + middle[-stride] + middle[stride];
  const int corners =
      middle[-stride - 1] + middle[-stride + 1] + middle[stride - 1] + middle[stride + 1];
  const auto [least, most] =
      std::minmax({*middle, middle[-1], middle[1], middle[-stride], middle[stride]});
  const float apart = std::min(static_cast<float>(std::abs(2 * sides + corners - 12 * *middle)) /
                                   static_cast<float>(12 * (most - least)),
                               1.0F);
  const float smooth = apart * apart * (3 - 2 * apart);
  return {across, std::max(of_step, static_cast<int>(smooth * smooth * 128))};
}

SCENECAST_WIDEST_VECTORS
void ConvertToLuma(const uint8_t* __restrict rgba, size_t pixels, uint8_t* __restrict luma) {
  for (size_t i = 0; i < pixels; ++i) {
    luma[i] =
        static_cast<uint16_t>(54 * rgba[4 * i] + 183 * rgba[4 * i + 1] + 19 * rgba[4 * i + 2]) >> 8;
  }
}

SCENECAST_WIDEST_VECTORS
void MarkEdges(const uint8_t* __restrict row, ptrdiff_t stride, ptrdiff_t width,
               uint8_t* __restrict marks) {
  const auto higher = [](uint8_t a, uint8_t b) -> uint8_t { return a > b ? a : b; };
  const auto lower = [](uint8_t a, uint8_t b) -> uint8_t { return a < b ? a : b; };
  for (ptrdiff_t x = 0; x < width; ++x) {
    const uint8_t most = higher(higher(higher(row[x - 1], row[x + 1]), row[x]),
                                higher(row[x - stride], row[x + stride]));
    const uint8_t least = lower(lower(lower(row[x - 1], row[x + 1]), row[x]),
                                lower(row[x - stride], row[x + stride]));
    marks[x] = static_cast<uint8_t>(most - least) >= higher(kLeastContrast, most / 8) ? 1 : 0;
  }
}

// With its outermost pixels repeated for kReach all around.
std::vector<uint8_t> BorderedLuma(const image::Bitmap& picture) {
  const ptrdiff_t width = picture.size.width;
  const ptrdiff_t height = picture.size.height;
  const ptrdiff_t stride = width + 2 * kReach;
  std::vector<uint8_t> luma(stride * (height + 2 * kReach));
  for (ptrdiff_t y = -kReach; y < height + kReach; ++y) {
    uint8_t* row = &luma[(y + kReach) * stride + kReach];
    LumaOf(&picture.rgba[4 * width * std::clamp<ptrdiff_t>(y, 0, height - 1)], width, row);
    std::fill_n(row - kReach, kReach, row[0]);
    std::fill_n(row + width, kReach, row[width - 1]);
  }
  return luma;
}

}  // namespace

void LumaOf(const uint8_t* rgba, size_t pixels, uint8_t* luma) {
  ConvertToLuma(rgba, pixels, luma);
}

void ApplyFxaa(image::Bitmap& picture) {
  const ptrdiff_t width = picture.size.width;
  const ptrdiff_t stride = width + 2 * kReach;
  const std::vector<uint8_t> luma = BorderedLuma(picture);
  std::vector<uint8_t> marks(width);
  // A pixel is written only once the row below has read it.
  using Change = std::pair<uint8_t*, std::array<uint8_t, 3>>;
  std::vector<Change> above;
  std::vector<Change> changes;
  for (ptrdiff_t y = 0; y <= picture.size.height; ++y) {
    const uint8_t* row = &luma[(y + kReach) * stride + kReach];
    if (y < picture.size.height) MarkEdges(row, stride, width, marks.data());
    for (ptrdiff_t x = 0; y < picture.size.height && x < width; ++x) {
      const void* next = std::memchr(&marks[x], 1, width - x);
      if (next == nullptr) break;
      x = static_cast<const uint8_t*>(next) - marks.data();
      const Blend blend = BlendAt(row + x, stride);
      // The border equals the pixel beside it, so no blend is toward that.
      if (blend.share == 0 || row[x + blend.toward] == row[x]) continue;
      uint8_t* pixel = &picture.rgba[4 * (y * width + x)];
      const uint8_t* other =
          pixel + 4 * (std::abs(blend.toward) == 1 ? blend.toward : blend.toward / stride * width);
      Change& change = changes.emplace_back(pixel, std::array<uint8_t, 3>{});
      for (size_t i = 0; i < 3; ++i)
        change.second[i] = (pixel[i] * (256 - blend.share) + other[i] * blend.share + 128) >> 8;
    }
    for (const auto& [pixel, color] : above) std::ranges::copy(color, pixel);
    above.swap(changes);
    changes.clear();
  }
}

}  // namespace scenecast::render
