// Takes out of a frame what is hidden or too small to show, and chooses levels of detail.
#pragma once

#include "server/batch/gather.h"

namespace scenecast::batch {

// It leaves a light scene as it is. In a heavy one it puts each batch in order from near to far. An
// exact view loses only what cannot show.
void SelectVisible(const ItemStore& store, const CullView& view, Gathered& gathered);

}  // namespace scenecast::batch
