// How a KTX2 file's texels are stored, from its vkFormat and its data format descriptor.
#pragma once

#include <cstdint>
#include <string_view>

#include <absl/status/statusor.h>

namespace scenecast::assets::ktx2 {

enum class Encoding { kUncompressed, kEtc1s, kUastc };

struct Format {
  Encoding encoding;
  // The bytes in an uncompressed texel, or the slices in an ETC1S image.
  size_t samples;
  // Which decoded channel each of red, green, blue and alpha takes, or a constant: "ra01".
  std::string_view swizzle;
};

absl::StatusOr<Format> ReadFormat(uint32_t vk_format, std::string_view descriptor);

}  // namespace scenecast::assets::ktx2
