// JPEG files, through libjpeg-turbo.
#pragma once

#include "image/bitmap.h"

namespace scenecast::image {

absl::StatusOr<Size> JpegSize(std::string_view file);
absl::StatusOr<Bitmap> DecodeJpeg(std::string_view file);

// `quality` runs from 1 to 100. From 95 up, colour keeps its full resolution.
absl::StatusOr<std::string> EncodeJpeg(const Bitmap& bitmap, int quality);

}  // namespace scenecast::image
