#include "server/assets/ktx2/uastc.h"

#include <utility>

#include "server/assets/ktx2/blocks.h"
#include "server/assets/ktx2/reading.h"
#include "server/assets/ktx2/uastc_modes.h"
#include "server/base/call/call_scope.h"
#include "wire/status/status_macros.h"

namespace scenecast::assets::ktx2 {
namespace {

constexpr size_t kUastcBlockBytes = 16;

// The colours at the two ends of each subset's line.
using SubsetEnds = std::array<std::array<Texel, 2>, 3>;

// Repeats the bits of `value` until it is `wanted` bits wide.
constexpr uint32_t Replicate(uint32_t value, uint32_t bits, uint32_t wanted) {
  uint32_t wide = value << (wanted - bits);
  for (; bits < wanted; bits *= 2) wide |= wide >> bits;
  return wide;
}

// From 0 to 64, by the number of bits and then their value.
constexpr auto kWeights = [] {
  std::array<std::array<uint8_t, 32>, 6> weights{};
  for (uint32_t bits = 1; bits < weights.size(); ++bits) {
    for (uint32_t value = 0; value < 1U << bits; ++value) {
      const uint32_t wide = Replicate(value, bits, 6);
      weights[bits][value] = wide > 32 ? wide + 1 : wide;
    }
  }
  return weights;
}();

// ASTC's endpoint unquantization. Among the modes with digits, the number of bits tells the range.
uint8_t Unquantize(const UastcMode& mode, uint32_t digit, uint32_t bits) {
  if (mode.endpoint_base == 1) return Replicate(bits, mode.endpoint_bits, 8);
  const uint32_t upper = bits >> 1;
  uint32_t value = 0;
  switch (mode.endpoint_bits) {
    case 2:
      value = digit * 93 + upper * 0b100010110;
      break;
    case 3:
      value = digit * 26 + (upper << 7 | upper << 1 | upper >> 1);
      break;
    case 4:
      value = digit * 22 + (upper << 6 | upper);
      break;
    case 5:
      value = digit * 6 + (upper << 5 | upper >> 3);
      break;
    default:
      value = digit * 5 + (upper << 4 | upper >> 4);
  }
  return (bits & 1) != 0 ? 255 - value / 4 : value / 4;
}

SubsetEnds ReadSubsetEnds(const UastcMode& mode, BitReader& bits) {
  // All the digits come first: five of base 3 in eight bits, or three of base 5 in seven.
  std::array<uint8_t, 18> digits{};
  const uint32_t count = 2 * mode.channels * mode.subsets;
  const bool trits = mode.endpoint_base == 3;
  for (uint32_t i = 0; mode.endpoint_base > 1 && i < count;) {
    const uint32_t together = std::min(count - i, trits ? 5U : 3U);
    uint32_t packed = bits.Read(trits ? (8 * together + 4) / 5 : 7);
    for (uint32_t k = 0; k < together; ++k, packed = trits ? packed / 3 : packed / 5)
      digits[i++] = trits ? packed % 3 : packed % 5;
  }
  SubsetEnds ends{};
  for (size_t subset = 0, i = 0; subset < mode.subsets; ++subset) {
    for (size_t c = 0; c < mode.channels; ++c) {
      for (Texel& end : ends[subset])
        end[c] = Unquantize(mode, digits[i++], bits.Read(mode.endpoint_bits));
    }
    for (Texel& end : ends[subset]) {
      if (mode.channels == 2) end = {end[0], end[0], end[0], end[1]};
      if (mode.channels == 3) end[3] = 255;
    }
  }
  return ends;
}

// The ends widen as for linear data even in an sRGB file, as they do in Basis Universal's
// transcoder. The other way differs by at most 1.
uint8_t Interpolate(uint32_t low, uint32_t high, uint32_t weight) {
  return ((low * (64 - weight) + high * weight) * 257 + 32) >> 14;
}

// False for the reserved mode, or a pattern that does not exist.
bool DecodeUastcBlock(BitReader bits, Block& block) {
  const auto* mode = std::ranges::find_if(kUastcModes, [first = bits.Peek(7)](const UastcMode& m) {
    return (first & ((1U << m.code_bits) - 1)) == m.code;
  });
  if (mode == kUastcModes.end()) return false;
  bits.Skip(mode->code_bits + mode->hint_bits);
  if (mode == &kUastcModes[kSolidMode]) {
    Texel color;
    for (uint8_t& channel : color) channel = bits.Read(8);
    block.fill(color);
    return true;
  }
  const size_t pattern = bits.Read(std::bit_width(mode->patterns.size() - 1));
  if (pattern >= mode->patterns.size()) return false;
  const bool dual = mode->planes == 2;
  const size_t second_plane_channel = dual && mode->channels > 2 ? bits.Read(2) : 3;
  const SubsetEnds ends = ReadSubsetEnds(*mode, bits);

  const std::array<uint8_t, 32>& weights = kWeights[mode->weight_bits];
  std::array<bool, 3> begun{};
  for (size_t i = 0; i < block.size(); ++i) {
    const size_t subset = mode->patterns[pattern][i] - '0';
    // The top bit of each subset's first weight is 0, and is left out.
    const uint32_t width = mode->weight_bits - (std::exchange(begun[subset], true) ? 0 : 1);
    const auto& [low, high] = ends[subset];
    const uint32_t weight = weights[bits.Read(width)];
    for (size_t c = 0; c < 4; ++c) block[i][c] = Interpolate(low[c], high[c], weight);
    if (dual) {
      const size_t c = second_plane_channel;
      block[i][c] = Interpolate(low[c], high[c], weights[bits.Read(width)]);
    }
  }
  return true;
}

}  // namespace

size_t UastcBytes(image::Size size) { return InBlocks(size).pixels() * kUastcBlockBytes; }

absl::StatusOr<image::Bitmap> DecodeUastc(std::string_view bytes, image::Size size) {
  const image::Size blocks = InBlocks(size);
  image::Bitmap bitmap{size, std::vector<uint8_t>(4 * size.pixels())};
  for (size_t row = 0; row < blocks.height; ++row) {
    RETURN_IF_ERROR(CheckCancelled());
    for (size_t column = 0; column < blocks.width; ++column) {
      Block block;
      if (!DecodeUastcBlock(BitReader(bytes), block)) return Damaged("a UASTC block");
      PutBlock(block, column, row, bitmap);
      bytes.remove_prefix(kUastcBlockBytes);
    }
  }
  return bitmap;
}

}  // namespace scenecast::assets::ktx2
