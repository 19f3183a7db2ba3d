// PNG files, through libspng.
#pragma once

#include "image/bitmap.h"

namespace scenecast::image {

absl::StatusOr<Size> PngSize(std::string_view file);
absl::StatusOr<Bitmap> DecodePng(std::string_view file);

// What a PNG records of what made it, in the text chunk "Source". Empty if it has none before its
// pixels.
std::string PngSource(std::string_view file);

// Leaves out alpha if every pixel is opaque. It favours speed over size.
absl::StatusOr<std::string> EncodePng(const Bitmap& bitmap, std::string source = "");

}  // namespace scenecast::image
