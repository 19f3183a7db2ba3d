#include "server/assets/ktx2/zstandard.h"

#include <algorithm>
#include <bit>
#include <memory>

#include <zstd.h>
#include <zstd_errors.h>

#include "server/assets/ktx2/reading.h"

namespace scenecast::assets::ktx2 {
namespace {

// Returns how much of `start` it filled, or one of the library's errors.
size_t DecompressStart(std::string_view level, std::string& start) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  if (context == nullptr) throw std::bad_alloc();
  // The library allocates the window that the data declares. This allows a whole cube map, and the
  // 8 MiB that the levels up to 19 use.
  const auto window_log = static_cast<int>(std::bit_width(6 * start.size()));
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, std::clamp(window_log, 23, 27));
  ZSTD_inBuffer in{level.data(), level.size(), 0};
  ZSTD_outBuffer out{start.data(), start.size(), 0};
  size_t result = 0;
  // It returns 0 at the end of each frame.
  while (result == 0 && out.pos < out.size && in.pos < in.size)
    result = ZSTD_decompressStream(context.get(), &out, &in);
  return ZSTD_isError(result) != 0 ? result : out.pos;
}

}  // namespace

absl::StatusOr<std::string> Decompress(std::string_view level, size_t length, bool more_follows) {
  std::string bytes(length, '\0');
  const size_t result = more_follows
                            ? DecompressStart(level, bytes)
                            : ZSTD_decompress(bytes.data(), length, level.data(), level.size());
  if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
    return absl::InvalidArgumentError("the KTX2's Zstandard window is too large for its picture");
  if (result != length) return Damaged("its Zstandard data");
  return bytes;
}

}  // namespace scenecast::assets::ktx2
