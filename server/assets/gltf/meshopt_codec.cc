#include "server/assets/gltf/meshopt_codec.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "server/base/call/call_scope.h"

namespace scenecast::assets::gltf {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t kDeltasInAGroup = 16;
constexpr size_t kMostBlockElements = 256;

// The deltas of one byte of each element in a block.
using DeltaPlane = std::array<uint8_t, kMostBlockElements>;

// Moves the first `count` bytes of `left` to `taken`.
bool TakePacked(std::string_view& left, size_t count, std::string_view& taken) {
  if (count > left.size()) return false;
  taken = left.substr(0, count);
  left.remove_prefix(count);
  return true;
}

uint32_t TwoBitField(std::string_view fields, size_t index) {
  return static_cast<uint8_t>(fields[index / 4]) >> index % 4 * 2 & 3;
}

// Deltas of `bits` each. Below 8 bits, one of all ones stands for a whole byte after the group.
bool TakeDeltaGroup(std::string_view& left, uint32_t bits, uint8_t* deltas) {
  std::string_view fields;
  if (!TakePacked(left, kDeltasInAGroup * bits / 8, fields)) return false;
  if (bits == 0 || bits == 8) {
    std::ranges::copy(fields, deltas);
    return true;
  }
  const uint32_t sentinel = (1U << bits) - 1;
  for (size_t i = 0; i < kDeltasInAGroup; ++i) {
    // Single bits start from the bottom of a byte, and wider fields from the top.
    const size_t shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
    deltas[i] = static_cast<uint8_t>(fields[i * bits / 8]) >> shift & sentinel;
    if (deltas[i] != sentinel) continue;
    if (left.empty()) return false;
    deltas[i] = left.front();
    left.remove_prefix(1);
  }
  return true;
}

bool TakeDeltaPlane(std::string_view& left, uint32_t control, size_t count, DeltaPlane& plane) {
  constexpr uint32_t kAllZero = 2;
  constexpr uint32_t kLiteral = 3;
  // Control 0 chooses among the first four for each group, and control 1 among the last four.
  constexpr std::array<uint32_t, 5> kGroupBits = {0, 1, 2, 4, 8};
  plane.fill(0);
  if (control == kAllZero) return true;
  std::string_view taken;
  if (control == kLiteral) {
    if (!TakePacked(left, count, taken)) return false;
    std::ranges::copy(taken, plane.begin());
    return true;
  }
  const size_t groups = (count + kDeltasInAGroup - 1) / kDeltasInAGroup;
  if (!TakePacked(left, (groups + 3) / 4, taken)) return false;
  for (size_t group = 0; group < groups; ++group) {
    const uint32_t bits = kGroupBits[control + TwoBitField(taken, group)];
    if (!TakeDeltaGroup(left, bits, &plane[group * kDeltasInAGroup])) return false;
  }
  return true;
}

// Adds zigzag-coded differences to each `Lane` of a word on its own.
template <typename Lane>
uint32_t AddZigzagLanes(uint32_t previous, uint32_t deltas) {
  uint32_t sum = 0;
  for (size_t shift = 0; shift < 32; shift += 8 * sizeof(Lane)) {
    const uint32_t zigzag = static_cast<Lane>(deltas >> shift);
    const uint32_t difference = zigzag >> 1 ^ (0 - (zigzag & 1));
    sum |= uint32_t{static_cast<Lane>((previous >> shift) + difference)} << shift;
  }
  return sum;
}

// A channel is four bytes of each element. Mode 0 has differences of bytes, mode 1 of pairs of
// bytes, and mode 2 an XOR, with a rotation in the top half of the mode's byte.
bool IsChannelMode(uint8_t mode) { return mode <= 1 || (mode & 15) == 2; }

uint32_t ApplyChannelDeltas(uint8_t mode, uint32_t previous, uint32_t deltas) {
  if (mode == 0) return AddZigzagLanes<uint8_t>(previous, deltas);
  if (mode == 1) return AddZigzagLanes<uint16_t>(previous, deltas);
  return previous ^ std::rotr(deltas, mode >> 4);
}

// `before` is the element that comes before the block.
bool TakeAttributeBlock(std::string_view& left, std::string_view modes, const char* before,
                        std::span<char> block) {
  const size_t stride = 4 * modes.size();
  const size_t count = block.size() / stride;
  std::string_view controls;
  if (!TakePacked(left, modes.size(), controls)) return false;
  for (size_t channel = 0; channel < modes.size(); ++channel) {
    std::array<DeltaPlane, 4> planes;
    for (size_t byte = 0; byte < 4; ++byte) {
      if (!TakeDeltaPlane(left, TwoBitField(controls, 4 * channel + byte), count, planes[byte]))
        return false;
    }
    const uint8_t mode = modes[channel];
    uint32_t value = 0;
    std::memcpy(&value, before + 4 * channel, sizeof(value));
    for (size_t i = 0; i < count; ++i) {
      uint32_t deltas = 0;
      for (size_t byte = 0; byte < 4; ++byte) deltas |= uint32_t{planes[byte][i]} << 8 * byte;
      value = ApplyChannelDeltas(mode, value, deltas);
      std::memcpy(&block[i * stride + 4 * channel], &value, sizeof(value));
    }
  }
  return true;
}

template <typename Component>
std::array<Component, 4> RgbaFromYcocg(const std::array<Component, 4>& stored) {
  constexpr int kSignBit = 1 << (8 * sizeof(Component) - 1);
  constexpr float kFull = std::numeric_limits<Component>::max();
  const int y = stored[0];
  const int co = (stored[1] ^ kSignBit) - kSignBit;
  const int cg = (stored[2] ^ kSignBit) - kSignBit;
  // Alpha's highest set bit marks the precision of all four, so alpha has one bit fewer.
  const int greatest = (1 << std::bit_width(stored[3] | 1U)) - 1;
  const int alpha = stored[3] & greatest >> 1;
  const float scale = kFull / static_cast<float>(greatest);
  const auto widen = [&](int value) {
    return static_cast<Component>(
        std::rint(std::clamp(static_cast<float>(value) * scale, 0.0F, kFull)));
  };
  return {widen(y + co - cg), widen(y + cg), widen(y - co - cg), widen(alpha << 1 | (alpha & 1))};
}

template <typename Component>
void DecodeYcocgColors(std::span<char> bytes) {
  std::array<Component, 4> color;
  for (size_t at = 0; at + sizeof(color) <= bytes.size(); at += sizeof(color)) {
    if (at % 65536 == 0 && !CheckCancelled().ok()) return;
    std::memcpy(color.data(), &bytes[at], sizeof(color));
    color = RgbaFromYcocg(color);
    std::memcpy(&bytes[at], color.data(), sizeof(color));
  }
}

}  // namespace

bool DecodeAttributesV1(std::string_view packed, size_t count, size_t stride,
                        std::span<char> decoded) {
  // The tail is padding, then the element before the first, then each channel's mode.
  const size_t channels = stride / 4;
  const size_t tail = std::max<size_t>(stride + channels, 24);
  if (packed.size() <= tail || packed.front() != '\xa1') return false;
  const std::string_view modes = packed.substr(packed.size() - channels);
  if (!std::ranges::all_of(modes, IsChannelMode)) return false;
  const char* before = modes.data() - stride;
  std::string_view left = packed.substr(1, packed.size() - 1 - tail);

  const size_t most = std::min(8192 / stride & ~(kDeltasInAGroup - 1), kMostBlockElements);
  for (size_t first = 0; first < count; first += most) {
    const std::span<char> block =
        decoded.subspan(first * stride, std::min(most, count - first) * stride);
    if (!CheckCancelled().ok() || !TakeAttributeBlock(left, modes, before, block)) return false;
    before = block.last(stride).data();
  }
  return left.empty();
}

void DecodeColorFilter(std::span<char> bytes, size_t stride) {
  stride == 4 ? DecodeYcocgColors<uint8_t>(bytes) : DecodeYcocgColors<uint16_t>(bytes);
}

}  // namespace scenecast::assets::gltf
