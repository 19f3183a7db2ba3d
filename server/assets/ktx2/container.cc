#include "server/assets/ktx2/container.h"

#include <algorithm>
#include <array>

#include "server/assets/ktx2/etc1s.h"
#include "server/assets/ktx2/format.h"
#include "server/assets/ktx2/reading.h"
#include "server/assets/ktx2/uastc.h"
#include "server/assets/ktx2/zstandard.h"
#include "server/base/call/call_scope.h"
#include "wire/status/status_macros.h"

namespace scenecast::assets {
namespace ktx2 {
namespace {

// Far above any limit. It keeps the arithmetic on sizes from overflowing.
constexpr uint32_t kLongestSide = 1 << 20;

enum Supercompression : uint32_t { kNoSupercompression, kBasisLz, kZstandard };

// The file's header and index, and the largest level's entry, which follows them.
struct FileHeader {
  std::array<char, 12> identifier;
  uint32_t vk_format;
  uint32_t type_size;
  uint32_t width;
  uint32_t height;
  uint32_t depth;
  uint32_t layers;
  uint32_t faces;
  uint32_t levels;
  Supercompression supercompression;
  uint32_t descriptor_offset;
  uint32_t descriptor_length;
  uint32_t metadata_offset;
  uint32_t metadata_length;
  uint64_t global_offset;
  uint64_t global_length;
  uint64_t level_offset;
  uint64_t level_length;
  uint64_t level_uncompressed_length;

  // A texture of one dimension has a height of 0.
  image::Size size() const { return {width, std::max(height, 1U)}; }
};
static_assert(sizeof(FileHeader) == 104);

absl::StatusOr<FileHeader> ReadFileHeader(std::string_view file) {
  ASSIGN_OR_RETURN(const auto header, StructAt<FileHeader>(file, 0, "its header"));
  if (!IsKtx2(file) || header.width == 0 || (header.faces != 1 && header.faces != 6))
    return Damaged("its header");
  if (header.depth > 1)
    return absl::InvalidArgumentError("the KTX2 is a 3D texture; only 2D ones are supported");
  return header;
}

absl::StatusOr<image::Bitmap> DecodeUncompressed(std::string_view bytes, image::Size size,
                                                 size_t channels) {
  image::Bitmap bitmap{size, std::vector<uint8_t>(4 * size.pixels())};
  for (size_t y = 0; y < size.height; ++y) {
    RETURN_IF_ERROR(CheckCancelled());
    for (size_t i = y * size.width; i < (y + 1) * size.width; ++i) {
      for (size_t c = 0; c < channels; ++c) bitmap.rgba[4 * i + c] = bytes[channels * i + c];
    }
  }
  return bitmap;
}

absl::StatusOr<image::Bitmap> DecodeFirstImage(std::string_view file, const FileHeader& header,
                                               const Format& format) {
  const bool etc1s = format.encoding == Encoding::kEtc1s;
  if (header.supercompression > kZstandard || etc1s != (header.supercompression == kBasisLz)) {
    return absl::InvalidArgumentError(
        "the KTX2 has supercompression scheme " + std::to_string(header.supercompression) +
        "; only BasisLZ is supported for ETC1S, and Zstandard or none for other formats");
  }
  ASSIGN_OR_RETURN(std::string_view level,
                   Range(file, header.level_offset, header.level_length, "its largest level"));
  const image::Size size = header.size();
  if (etc1s) {
    ASSIGN_OR_RETURN(const std::string_view global_data,
                     Range(file, header.global_offset, header.global_length, "its global data"));
    return DecodeEtc1s(global_data, level, size, format.samples == 2);
  }
  const bool uastc = format.encoding == Encoding::kUastc;
  const size_t length = uastc ? UastcBytes(size) : size.pixels() * format.samples;
  std::string decompressed;
  if (header.supercompression == kZstandard) {
    ASSIGN_OR_RETURN(decompressed,
                     Decompress(level, length, header.layers > 1 || header.faces > 1));
    level = decompressed;
  }
  if (level.size() < length) return Damaged("its largest level");
  return uastc ? DecodeUastc(level, size) : DecodeUncompressed(level, size, format.samples);
}

absl::Status Swizzle(std::string_view swizzle, image::Bitmap& bitmap) {
  if (swizzle == "rgba") return absl::OkStatus();
  std::array<size_t, 4> sources{};
  for (size_t c = 0; c < 4; ++c) sources[c] = std::string_view("rgba01").find(swizzle[c]);
  uint8_t* texel = bitmap.rgba.data();
  for (size_t y = 0; y < bitmap.size.height; ++y) {
    RETURN_IF_ERROR(CheckCancelled());
    for (size_t x = 0; x < bitmap.size.width; ++x, texel += 4) {
      const std::array<uint8_t, 6> values = {texel[0], texel[1], texel[2], texel[3], 0, 255};
      for (size_t c = 0; c < 4; ++c) texel[c] = values[sources[c]];
    }
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace ktx2

bool IsKtx2(std::string_view file) { return file.starts_with("\xABKTX 20\xBB\r\n\x1A\n"); }

absl::StatusOr<image::Size> Ktx2Size(std::string_view file) {
  ASSIGN_OR_RETURN(const ktx2::FileHeader header, ktx2::ReadFileHeader(file));
  return header.size();
}

absl::StatusOr<image::Bitmap> DecodeKtx2(std::string_view file) {
  ASSIGN_OR_RETURN(const ktx2::FileHeader header, ktx2::ReadFileHeader(file));
  if (std::max(header.width, header.height) > ktx2::kLongestSide)
    return absl::InvalidArgumentError("the KTX2 is too large to decode");
  ASSIGN_OR_RETURN(const std::string_view descriptor,
                   ktx2::Range(file, header.descriptor_offset, header.descriptor_length,
                               "its data format descriptor"));
  ASSIGN_OR_RETURN(const ktx2::Format format, ktx2::ReadFormat(header.vk_format, descriptor));
  ASSIGN_OR_RETURN(image::Bitmap bitmap, ktx2::DecodeFirstImage(file, header, format));
  RETURN_IF_ERROR(ktx2::Swizzle(format.swizzle, bitmap));
  return bitmap;
}

}  // namespace scenecast::assets
