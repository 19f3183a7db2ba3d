// Images that importers make out of others. Each can fail with LIMIT_EXCEEDED.
#pragma once

#include <span>

#include "server/assets/surface.h"

namespace scenecast::assets {

// One under another, all scaled to the size of the largest, but to at most 2,048 pixels a side.
absl::StatusOr<ImageRef> Stacked(std::span<const ImageRef> images, MemoryBudget& memory);

// `color`, or white if that is null, with the alpha of `mask` if it has any and else its green.
absl::StatusOr<ImageRef> WithAlphaOf(const ImageRef& color, const Image& mask,
                                     MemoryBudget& memory);

// Roughness and metalness in the channels where glTF has them. One of the two may be null.
absl::StatusOr<ImageRef> AsMetallicRoughness(const ImageRef& roughness, const ImageRef& metalness,
                                             MemoryBudget& memory);

bool IsGrey(const Image& image);
// A normal map, for a grey image whose white stands a fiftieth of its width above its black.
absl::StatusOr<ImageRef> NormalsOfHeights(const Image& heights, MemoryBudget& memory);

}  // namespace scenecast::assets
