// 3MF files. Assimp 5.2 drops their units and colour groups, and cannot read the objects that
// slicers keep in separate parts.
#pragma once

#include "server/convert/zip.h"

namespace scenecast::convert {

bool IsThreeMf(const Zip& zip);
Output ConvertThreeMf(const Input& input, const Zip& zip);

}  // namespace scenecast::convert
