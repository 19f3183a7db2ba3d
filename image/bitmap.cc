#include "image/bitmap.h"

#include "image/jpeg.h"
#include "image/png.h"

namespace scenecast::image {
namespace {

bool IsPng(std::string_view file) { return file.starts_with("\x89PNG"); }
bool IsJpeg(std::string_view file) { return file.starts_with("\xff\xd8"); }

absl::Status UnknownFormat() { return absl::InvalidArgumentError("it is not a PNG or a JPEG"); }

}  // namespace

absl::StatusOr<Size> DeclaredSize(std::string_view file) {
  if (IsPng(file)) return PngSize(file);
  if (IsJpeg(file)) return JpegSize(file);
  return UnknownFormat();
}

absl::StatusOr<Bitmap> Decode(std::string_view file) {
  if (IsPng(file)) return DecodePng(file);
  if (IsJpeg(file)) return DecodeJpeg(file);
  return UnknownFormat();
}

}  // namespace scenecast::image
