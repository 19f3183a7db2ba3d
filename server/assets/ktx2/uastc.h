// UASTC LDR 4x4 images.
#pragma once

#include <string_view>

#include "image/bitmap.h"

namespace scenecast::assets::ktx2 {

size_t UastcBytes(image::Size size);

// `bytes` holds at least UastcBytes(size).
absl::StatusOr<image::Bitmap> DecodeUastc(std::string_view bytes, image::Size size);

}  // namespace scenecast::assets::ktx2
