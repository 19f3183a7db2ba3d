// What KHR_meshopt_compression adds to EXT_meshopt_compression, which meshoptimizer 0.18 lacks.
#pragma once

#include <span>
#include <string_view>

namespace scenecast::assets::gltf {

// Version 1 of the attribute bitstream, whose first byte is 0xa1. It decodes to less than 1024
// times its size. `stride` is a multiple of 4 from 4 to 256, and `decoded` has count * stride
// bytes. False if the data is damaged or the call is cancelled.
bool DecodeAttributesV1(std::string_view packed, size_t count, size_t stride,
                        std::span<char> decoded);

// The COLOR filter, from YCoCg and alpha to RGBA in place. `stride` is 4 or 8. It stops early if
// the call is cancelled.
void DecodeColorFilter(std::span<char> bytes, size_t stride);

}  // namespace scenecast::assets::gltf
