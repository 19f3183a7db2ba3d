// Pixels in memory, and the file formats that hold them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

namespace scenecast::image {

struct Size {
  uint32_t width = 0;
  uint32_t height = 0;

  size_t pixels() const { return size_t{width} * height; }
  bool operator==(const Size&) const = default;
};

// Red, green, blue and straight alpha, a byte each, in rows from the top with no padding.
struct Bitmap {
  Size size;
  std::vector<uint8_t> rgba;
};

// Whether any pixel has an alpha below 255.
bool HasAlpha(const Bitmap& bitmap);

// The size that a file declares. Check it before decoding, which allocates that much.
absl::StatusOr<Size> DeclaredSize(std::string_view file);

// A PNG, a JPEG or a Netpbm file. One that is damaged or cut short is INVALID_ARGUMENT.
absl::StatusOr<Bitmap> Decode(std::string_view file);

}  // namespace scenecast::image
