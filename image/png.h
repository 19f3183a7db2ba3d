// PNG files, through libspng.
#pragma once

#include "image/bitmap.h"

namespace scenecast::image {

absl::StatusOr<Size> PngSize(std::string_view file);
absl::StatusOr<Bitmap> DecodePng(std::string_view file);

// Leaves out alpha if every pixel is opaque. It favours speed over size.
absl::StatusOr<std::string> EncodePng(const Bitmap& bitmap);

}  // namespace scenecast::image
