// KTX2 textures: ETC1S, UASTC LDR 4x4, and uncompressed 8-bit R, RG, RGB and RGBA.
#pragma once

#include <string_view>

#include "image/bitmap.h"

namespace scenecast::assets {

bool IsKtx2(std::string_view file);

// The size that the header declares. Check it before decoding, which allocates up to twice the
// bitmap.
absl::StatusOr<image::Size> Ktx2Size(std::string_view file);

// The largest level of the first layer and face, with rows in stored order. One channel becomes
// opaque grey, and two become red and green. Metadata such as KTXswizzle is ignored. A file that is
// damaged or of another format is INVALID_ARGUMENT.
absl::StatusOr<image::Bitmap> DecodeKtx2(std::string_view file);

}  // namespace scenecast::assets
