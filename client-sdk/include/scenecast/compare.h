// Whether two pictures look alike. Part of scenecast::decode.
#pragma once

#include <scenecast/decoder.h>

namespace scenecast {

// The defaults pass another rasteriser's rounding and edges. All zeros demand equal pixels.
struct Tolerance {
  // Two colours match within this distance in CIELAB, where about 2.3 is just noticeable.
  double color = 3;
  // A pixel may find its match this many pixels away, up to 8.
  uint32_t shift = 1;
  // This share of the pixels may have none.
  double share = 0.0001;
};

struct Comparison {
  bool alike = false;
  // The pixels that have no match, in either picture, and how far the worst is from one.
  uint64_t differing = 0;
  double worst = 0;
  // In words.
  std::string summary;
  // Red where they differ and yellow where the tolerance hid a difference, over a pale `expected`.
  Image difference;
};

// Pictures of two sizes are never alike. It fails only for a bad tolerance or a malformed image.
absl::StatusOr<Comparison> Compare(const Image& expected, const Image& actual,
                                   const Tolerance& tolerance = {});

}  // namespace scenecast
