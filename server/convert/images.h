// WebP, AVIF, TGA and BMP images into PNG, and EXR into Radiance.
#pragma once

#include "server/convert/job.h"

namespace scenecast::convert {

Output ConvertImage(const Input& input);

}  // namespace scenecast::convert
