#include "image/jpeg.h"

#include <memory>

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

}  // namespace

absl::StatusOr<Size> JpegSize(std::string_view file) {
  const Handle handle(tjInitDecompress(), tjDestroy);
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int color_space = 0;
  if (tjDecompressHeader3(handle.get(), BytesOf(file), file.size(), &width, &height, &subsampling,
                          &color_space) != 0) {
    return Damaged(tjGetErrorStr2(handle.get()));
  }
  if (width <= 0 || height <= 0) return Damaged("it holds no picture");
  return Size{static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
}

absl::StatusOr<Bitmap> DecodeJpeg(std::string_view file) {
  const absl::StatusOr<Size> size = JpegSize(file);
  if (!size.ok()) return size.status();
  Bitmap bitmap{*size, std::vector<uint8_t>(size->pixels() * 4)};
  const Handle handle(tjInitDecompress(), tjDestroy);
  // A file that is cut short is only a warning to the library.
  if (tjDecompress2(handle.get(), BytesOf(file), file.size(), bitmap.rgba.data(), 0, 0, 0,
                    TJPF_RGBA, TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS) != 0) {
    return Damaged(tjGetErrorStr2(handle.get()));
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
