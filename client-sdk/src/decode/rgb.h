// 4:2:0 YUV in BT.709's matrix and limited range, to RGB.
#pragma once

#include <scenecast/decoder.h>

namespace scenecast {

Image ImageOf(const YuvPlanes& planes, uint32_t width, uint32_t height);

}  // namespace scenecast
