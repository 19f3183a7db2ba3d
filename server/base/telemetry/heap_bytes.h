// How much memory the process has allocated.
#pragma once

#include <cstdint>

#include <malloc.h>

namespace scenecast {

// What is in use, without what the allocator keeps for later. With a software rasteriser it
// includes the GPU's copies.
inline uint64_t HeapBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

}  // namespace scenecast
