#include "server/encode/h264_sps.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace scenecast::encode {
namespace {

using Bits = std::vector<bool>;

constexpr std::string_view kStartCode("\0\0\1", 3);
constexpr int kSpsType = 7;

// Without its emulation prevention bytes.
Bits Unescaped(std::string_view payload) {
  Bits bits;
  int zeros = 0;
  for (const char byte : payload) {
    const bool escape = zeros >= 2 && byte == 3;
    zeros = byte == 0 ? zeros + 1 : 0;
    for (int bit = 7; bit >= 0 && !escape; --bit)
      bits.push_back((static_cast<uint8_t>(byte) >> bit & 1) != 0);
  }
  return bits;
}

std::string Escaped(Bits bits) {
  bits.resize((bits.size() + 7) / 8 * 8);
  std::string payload;
  int zeros = 0;
  for (size_t first = 0; first < bits.size(); first += 8) {
    int byte = 0;
    for (size_t bit = first; bit < first + 8; ++bit) byte = byte << 1 | (bits[bit] ? 1 : 0);
    if (zeros >= 2 && byte <= 3) {
      payload += '\3';
      zeros = 0;
    }
    zeros = byte == 0 ? zeros + 1 : 0;
    payload += static_cast<char>(byte);
  }
  return payload;
}

void AppendGolomb(uint32_t value, Bits& bits) {
  const uint64_t code = uint64_t{value} + 1;
  const int width = static_cast<int>(std::bit_width(code));
  bits.insert(bits.end(), width - 1, false);
  for (int bit = width - 1; bit >= 0; --bit) bits.push_back((code >> bit & 1) != 0);
}

// Past the end it gives zeros, and is no longer ok.
class BitReader {
 public:
  explicit BitReader(const Bits& bits) : bits_(bits) {}

  bool ok() const { return at_ <= bits_.size(); }
  size_t at() const { return at_; }

  bool Flag() { return at_++ < bits_.size() && bits_[at_ - 1]; }
  void Skip(size_t count) { at_ += count; }
  uint32_t Fixed(int width) {
    uint32_t value = 0;
    for (int i = 0; i < width; ++i) value = value << 1 | (Flag() ? 1 : 0);
    return value;
  }
  uint32_t Golomb() {
    int zeros = 0;
    while (zeros < 31 && !Flag()) ++zeros;
    return (1U << zeros) - 1 + Fixed(zeros);
  }
  void SkipGolombs(uint64_t count) {
    for (; count > 0 && ok(); --count) Golomb();
  }

 private:
  const Bits& bits_;
  size_t at_ = 0;
};

// The functions below follow sections 7.3.2.1.1 and E.1 of the standard.

void SkipScalingList(BitReader& sps, int size) {
  for (uint32_t scale = 8; size > 0 && scale != 0; --size) {
    const uint32_t code = sps.Golomb();
    scale = (scale + (code % 2 == 1 ? (code + 1) / 2 : -(code / 2))) % 256;
  }
}

// Returns how many reference frames there may be.
uint32_t SkipToVui(BitReader& sps) {
  constexpr std::array kProfilesWithoutChromaFormat = {66U, 77U, 88U};
  const uint32_t profile = sps.Fixed(8);
  sps.Skip(16);
  sps.Golomb();
  if (std::ranges::count(kProfilesWithoutChromaFormat, profile) == 0) {
    const bool full_chroma = sps.Golomb() == 3;
    sps.Skip(full_chroma ? 1 : 0);
    sps.SkipGolombs(2);
    sps.Skip(1);
    const int lists = sps.Flag() ? 8 + 4 * static_cast<int>(full_chroma) : 0;
    for (int list = 0; list < lists; ++list) {
      if (sps.Flag()) SkipScalingList(sps, list < 6 ? 16 : 64);
    }
  }
  sps.Golomb();
  const uint32_t order_count_type = sps.Golomb();
  if (order_count_type == 0) sps.Golomb();
  if (order_count_type == 1) {
    sps.Skip(1);
    sps.SkipGolombs(2);
    sps.SkipGolombs(sps.Golomb());
  }
  const uint32_t references = sps.Golomb();
  sps.Skip(1);
  sps.SkipGolombs(2);
  sps.Skip(sps.Flag() ? 1 : 2);
  if (sps.Flag()) sps.SkipGolombs(4);
  return references;
}

// Returns whether there were any.
bool SkipHrdParameters(BitReader& vui) {
  if (!vui.Flag()) return false;
  uint64_t buffers = uint64_t{vui.Golomb()} + 1;
  for (vui.Skip(8); buffers > 0 && vui.ok(); --buffers) {
    vui.SkipGolombs(2);
    vui.Skip(1);
  }
  vui.Skip(20);
  return true;
}

void SkipToRestriction(BitReader& vui) {
  constexpr uint32_t kExtendedAspectRatio = 255;
  if (vui.Flag() && vui.Fixed(8) == kExtendedAspectRatio) vui.Skip(32);
  if (vui.Flag()) vui.Skip(1);
  if (vui.Flag()) {
    vui.Skip(4);
    if (vui.Flag()) vui.Skip(24);
  }
  if (vui.Flag()) vui.SkipGolombs(2);
  if (vui.Flag()) vui.Skip(65);
  const bool nal_parameters = SkipHrdParameters(vui);
  const bool vcl_parameters = SkipHrdParameters(vui);
  vui.Skip(nal_parameters || vcl_parameters ? 2 : 1);
}

// Nothing if it has a restriction, or cannot be read.
std::optional<Bits> WithRestriction(Bits bits) {
  BitReader sps(bits);
  const uint32_t references = SkipToVui(sps);
  const bool has_vui = sps.Flag();
  if (has_vui) SkipToRestriction(sps);
  if ((has_vui && sps.Flag()) || !sps.ok() || references > 16) return std::nullopt;
  bits.resize(sps.at() - 1);
  if (!has_vui) {
    bits.push_back(true);
    bits.insert(bits.end(), 8, false);
  }
  // The flag, and then what is assumed without it, up to the two counts of frames.
  bits.insert(bits.end(), 2, true);
  for (const uint32_t value : {2U, 1U, 15U, 15U, 0U, references}) AppendGolomb(value, bits);
  // The stop bit.
  bits.push_back(true);
  return bits;
}

}  // namespace

void DeclareNoReordering(std::string& access_unit) {
  for (size_t at = 0; (at = access_unit.find(kStartCode, at)) != std::string::npos;) {
    at += kStartCode.size();
    if (at == access_unit.size() || (access_unit[at] & 0x1f) != kSpsType) continue;
    const size_t first = at + 1;
    size_t end = std::min(access_unit.find(kStartCode, first), access_unit.size());
    while (end > first && access_unit[end - 1] == 0) --end;
    if (const auto bits = WithRestriction(Unescaped(access_unit.substr(first, end - first))))
      access_unit.replace(first, end - first, Escaped(*bits));
    return;
  }
}

}  // namespace scenecast::encode
