// Mesa's software rasteriser gets each texture from posix_memalign and clears it at once, while
// every view waits. Most of that time goes on page faults, so this stands in for it and asks for
// huge pages. Programs link it as an object of their own, since nothing of ours calls it.

#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstdlib>

#include <malloc.h>
#include <sys/mman.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved names.
extern "C" int posix_memalign(void** result, size_t alignment, size_t size) noexcept {
  constexpr size_t kHugePage = size_t{2} << 20;
  if (alignment < sizeof(void*) || !std::has_single_bit(alignment)) return EINVAL;
  char* memory = static_cast<char*>(memalign(alignment, size));
  if (memory == nullptr) return ENOMEM;
  if (size >= 4 * kHugePage) {
    const size_t skipped = -reinterpret_cast<uintptr_t>(memory) % kHugePage;
    madvise(memory + skipped, (size - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
  *result = memory;
  return 0;
}
