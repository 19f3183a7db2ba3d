// Numbers that say how much a reduced picture loses.
#pragma once

#include "server/render/picture.h"

namespace scenecast::render {

// Over red, green and blue, in levels. The two have one size.
double MeanSquaredError(const image::Bitmap& a, const image::Bitmap& b);

// The mean squared difference in luma between neighbouring pixels, from a sample of its rows. To
// move an edge or to blur it costs in proportion to that.
double SpatialActivity(const Picture& picture);

}  // namespace scenecast::render
