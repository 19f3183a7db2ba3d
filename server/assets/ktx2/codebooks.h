// The global data of BasisLZ, which all of a file's ETC1S slices refer to.
#pragma once

#include "server/assets/ktx2/blocks.h"
#include "server/assets/ktx2/huffman.h"

namespace scenecast::assets::ktx2 {

struct Codebooks {
  // Each is the four opaque colours that a block may use, from the darkest. Not empty.
  std::vector<std::array<Texel, 4>> endpoints;
  // Each picks one of those for every texel of a block, in two bits from the lowest. Not empty.
  std::vector<uint32_t> selectors;

  HuffmanTable prediction_table;
  HuffmanTable endpoint_delta_table;
  HuffmanTable selector_table;
  HuffmanTable selector_run_table;
  // How many recent selectors a slice remembers.
  uint32_t history_size = 0;
};

// Where an image's slices are within its level.
struct ImageDescriptor {
  uint32_t flags;
  uint32_t color_offset;
  uint32_t color_length;
  uint32_t alpha_offset;
  uint32_t alpha_length;
};

absl::StatusOr<ImageDescriptor> ReadFirstImageDescriptor(std::string_view global_data);
absl::StatusOr<Codebooks> ReadCodebooks(std::string_view global_data);

}  // namespace scenecast::assets::ktx2
