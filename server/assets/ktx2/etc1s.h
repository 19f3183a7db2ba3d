// ETC1S images, supercompressed with BasisLZ.
#pragma once

#include <string_view>

#include "image/bitmap.h"

namespace scenecast::assets::ktx2 {

// The first image of the largest `level`. With `two_slices`, the second one goes into alpha.
absl::StatusOr<image::Bitmap> DecodeEtc1s(std::string_view global_data, std::string_view level,
                                          image::Size size, bool two_slices);

}  // namespace scenecast::assets::ktx2
