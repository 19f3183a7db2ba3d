// Raw pixels behind a short header: Netpbm's P5, P6 and P7, at a byte a channel.
#pragma once

#include "image/bitmap.h"

namespace scenecast::image {

bool IsNetpbm(std::string_view file);
absl::StatusOr<Size> NetpbmSize(std::string_view file);
absl::StatusOr<Bitmap> DecodeNetpbm(std::string_view file);

}  // namespace scenecast::image
