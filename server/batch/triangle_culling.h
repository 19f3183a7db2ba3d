// Leaves out the triangles that can colour no sample. A software rasteriser shades every vertex
// before it finds that out, which takes about twenty times as long as testing it here.
#pragma once

#include "server/batch/frame_plan.h"

namespace scenecast::batch {

// Of the plan's opaque draws, it takes away the triangles that face away, lie outside the picture
// or fall between the middles of pixels. The draws keep their order, so the picture is the same to
// the bit. A draw may be left with no entry.
void CullTriangles(const ItemStore& store, const CullView& view, FramePlan& plan);

}  // namespace scenecast::batch
