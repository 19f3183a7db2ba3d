#include "server/assets/ktx2/format.h"

#include <array>
#include <vector>

#include "server/assets/ktx2/reading.h"
#include "wire/status/status_macros.h"

namespace scenecast::assets::ktx2 {
namespace {

// The start of a data format descriptor. Its samples follow.
struct BasicDescriptor {
  uint32_t total_size;
  uint32_t vendor_and_type;
  uint16_t version;
  uint16_t block_size;
  uint8_t color_model;
  std::array<uint8_t, 15> unused;
};

constexpr std::string_view kDescriptorPart = "its data format descriptor";

absl::Status UnsupportedFormat(const std::string& what, uint32_t number) {
  return absl::InvalidArgumentError(
      "the KTX2 has " + what + " " + std::to_string(number) +
      "; only ETC1S, UASTC LDR 4x4 and 8-bit R, RG, RGB and RGBA are supported");
}

absl::Status UnsupportedChannels() {
  return absl::InvalidArgumentError("the KTX2 has a combination of channels that is not supported");
}

absl::StatusOr<Format> UncompressedFormat(uint32_t vk_format) {
  struct Known {
    uint32_t unorm;
    uint32_t srgb;
    size_t bytes;
    std::string_view swizzle;
  };
  constexpr std::array<Known, 4> kKnown = {
      {{9, 15, 1, "rrr1"}, {16, 22, 2, "rg01"}, {23, 29, 3, "rgb1"}, {37, 43, 4, "rgba"}}};
  for (const Known& known : kKnown) {
    if (vk_format == known.unorm || vk_format == known.srgb)
      return Format{Encoding::kUncompressed, known.bytes, known.swizzle};
  }
  return UnsupportedFormat("vkFormat", vk_format);
}

absl::StatusOr<Format> Etc1sFormat(const std::vector<int>& channels) {
  enum { kRgb = 0, kRrr = 3, kGgg = 4, kAaa = 15 };
  if (channels[0] != kRgb && channels[0] != kRrr) return UnsupportedChannels();
  const bool grey = channels[0] == kRrr;
  if (channels.size() == 1) return Format{Encoding::kEtc1s, 1, grey ? "rrra" : "rgba"};
  if (channels[1] == kAaa) return Format{Encoding::kEtc1s, 2, grey ? "rrra" : "rgba"};
  if (channels[1] == kGgg) return Format{Encoding::kEtc1s, 2, "ra01"};
  return UnsupportedChannels();
}

absl::StatusOr<Format> UastcFormat(const std::vector<int>& channels) {
  // By id: RGB, two that are unused, RGBA, RRR, RRRG and RG.
  constexpr std::array<std::string_view, 16> kSwizzles = {"rgb1", "",     "",    "rgba",
                                                          "rrr1", "ra01", "rg01"};
  if (channels.size() != 1 || kSwizzles[channels[0]].empty()) return UnsupportedChannels();
  return Format{Encoding::kUastc, 1, kSwizzles[channels[0]]};
}

}  // namespace

absl::StatusOr<Format> ReadFormat(uint32_t vk_format, std::string_view descriptor) {
  constexpr uint8_t kEtc1sModel = 163;
  constexpr uint8_t kUastcModel = 166;
  constexpr size_t kSampleSize = 16;
  if (vk_format != 0) return UncompressedFormat(vk_format);
  ASSIGN_OR_RETURN(const auto basic, StructAt<BasicDescriptor>(descriptor, 0, kDescriptorPart));
  const size_t end = sizeof(basic.total_size) + basic.block_size;
  if (basic.vendor_and_type != 0 || end > descriptor.size()) return Damaged(kDescriptorPart);
  if (basic.color_model != kEtc1sModel && basic.color_model != kUastcModel)
    return UnsupportedFormat("colour model", basic.color_model);
  std::vector<int> channels;
  for (size_t sample = sizeof(basic); sample + kSampleSize <= end; sample += kSampleSize)
    channels.push_back(descriptor[sample + 3] & 15);
  if (channels.empty() || channels.size() > 2) return UnsupportedChannels();
  return basic.color_model == kEtc1sModel ? Etc1sFormat(channels) : UastcFormat(channels);
}

}  // namespace scenecast::assets::ktx2
