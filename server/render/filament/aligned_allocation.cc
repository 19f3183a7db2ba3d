// Stands in for the function that Mesa allocates with, to hand it warm memory. The server links it
// as an object of its own, since nothing of ours calls it.

#include <bit>
#include <cerrno>

#include <malloc.h>

#include "server/render/filament/warm_memory.h"

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved names.
extern "C" int posix_memalign(void** result, size_t alignment, size_t size) noexcept {
  if (alignment < sizeof(void*) || !std::has_single_bit(alignment)) return EINVAL;
  void* memory = size < (1 << 20) ? nullptr : scenecast::render::WarmMemory::Take(alignment, size);
  if (memory == nullptr) memory = memalign(alignment, size);
  if (memory == nullptr) return ENOMEM;
  *result = memory;
  return 0;
}
