// Colour look-up tables, as .cube and .3dl files hold them.
#pragma once

#include "server/assets/surface.h"

namespace scenecast::assets {

// An image of as many square layers as it is wide. Red runs across, green down, and blue through
// the layers. An error names the line.
absl::StatusOr<ImageRef> ImportLut(std::string_view file, MemoryBudget& memory);

}  // namespace scenecast::assets
