// The images that the server decodes itself.
#pragma once

#include <absl/status/statusor.h>

#include "image/bitmap.h"

namespace scenecast::assets {

// As image::DeclaredSize and image::Decode, and for KTX2 too.
absl::StatusOr<image::Size> SizeOfImage(std::string_view file);
absl::StatusOr<image::Bitmap> PixelsOfImage(std::string_view file);

}  // namespace scenecast::assets
