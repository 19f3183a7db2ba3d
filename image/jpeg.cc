#include "image/jpeg.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include <fmt/core.h>
#include <turbojpeg.h>

namespace scenecast::image {
namespace {

using Handle = std::unique_ptr<void, int (*)(tjhandle)>;

const unsigned char* BytesOf(std::string_view file) {
  return reinterpret_cast<const unsigned char*>(file.data());
}

absl::Status Damaged(const char* detail) {
  return absl::InvalidArgumentError(fmt::format("the JPEG is damaged or cut short ({})", detail));
}

// The library warns of these, and they cost no pixel. It tells only the text of its first warning.
bool IsHarmless(std::string_view message) {
  return std::ranges::any_of(
      std::array{"extraneous bytes", "Invalid SOS parameters", "unknown JFIF revision",
                 "Unknown Adobe color", "Inconsistent progression"},
      [&](const char* words) { return message.find(words) != std::string_view::npos; });
}

struct JpegHeader {
  Size size;
  bool cmyk = false;
};

absl::StatusOr<JpegHeader> ReadJpegHeader(std::string_view file) {
  const Handle handle(tjInitDecompress(), tjDestroy);
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int color_space = 0;
  // It also fails for a warning, and for sampling that it has no name for but can decode.
  const int failed = tjDecompressHeader3(handle.get(), BytesOf(file), file.size(), &width, &height,
                                         &subsampling, &color_space);
  if (width <= 0 || height <= 0)
    return Damaged(failed != 0 ? tjGetErrorStr2(handle.get()) : "it holds no picture");
  return JpegHeader{{static_cast<uint32_t>(width), static_cast<uint32_t>(height)},
                    color_space == TJCS_CMYK || color_space == TJCS_YCCK};
}

}  // namespace

absl::StatusOr<Size> JpegSize(std::string_view file) {
  const absl::StatusOr<JpegHeader> header = ReadJpegHeader(file);
  if (!header.ok()) return header.status();
  return header->size;
}

absl::StatusOr<Bitmap> DecodeJpeg(std::string_view file) {
  const absl::StatusOr<JpegHeader> header = ReadJpegHeader(file);
  if (!header.ok()) return header.status();
  // Some writers leave out the end marker. With one, the library warns only if pixels are missing.
  constexpr char kEnd[] = "\xff\xd9";
  // Cameras put more after it.
  const bool has_end = file.find(kEnd, file.rfind("\xff\xda")) != std::string_view::npos;
  const std::string ended = has_end ? "" : std::string(file) + kEnd;
  if (!ended.empty()) file = ended;
  Bitmap bitmap{header->size, std::vector<uint8_t>(header->size.pixels() * 4)};
  const Handle handle(tjInitDecompress(), tjDestroy);
  if (tjDecompress2(handle.get(), BytesOf(file), file.size(), bitmap.rgba.data(), 0, 0, 0,
                    header->cmyk ? TJPF_CMYK : TJPF_RGBA, TJFLAG_LIMITSCANS) != 0) {
    const char* message = tjGetErrorStr2(handle.get());
    // A harmless warning would hide the one that says that the file is cut short.
    if (!IsHarmless(message) || !ended.empty()) return Damaged(message);
  }
  // As browsers do, this takes the inks to be inverted, which is how Adobe's programs write them.
  for (size_t i = 0; header->cmyk && i < bitmap.rgba.size(); i += 4) {
    const int black = std::exchange(bitmap.rgba[i + 3], 255);
    for (size_t c = i; c < i + 3; ++c) bitmap.rgba[c] = (bitmap.rgba[c] * black + 127) / 255;
  }
  return bitmap;
}

absl::StatusOr<std::string> EncodeJpeg(const Bitmap& bitmap, int quality) {
  const Handle handle(tjInitCompress(), tjDestroy);
  unsigned char* data = nullptr;
  unsigned long size = 0;  // NOLINT(google-runtime-int): the library's type.
  const int result =
      tjCompress2(handle.get(), bitmap.rgba.data(), static_cast<int>(bitmap.size.width), 0,
                  static_cast<int>(bitmap.size.height), TJPF_RGBA, &data, &size,
                  quality >= 95 ? TJSAMP_444 : TJSAMP_420, quality, 0);
  const std::unique_ptr<unsigned char, void (*)(unsigned char*)> owner(data, tjFree);
  if (result != 0) {
    return absl::InternalError(
        fmt::format("cannot write a JPEG ({})", tjGetErrorStr2(handle.get())));
  }
  return std::string(reinterpret_cast<const char*>(data), size);
}

}  // namespace scenecast::image
