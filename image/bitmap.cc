#include "image/bitmap.h"

#include "image/jpeg.h"
#include "image/netpbm.h"
#include "image/png.h"

namespace scenecast::image {
namespace {

bool IsPng(std::string_view file) { return file.starts_with("\x89PNG"); }
bool IsJpeg(std::string_view file) { return file.starts_with("\xff\xd8"); }

absl::Status UnknownFormat() {
  return absl::InvalidArgumentError("it is not a PNG, a JPEG or a Netpbm file");
}

}  // namespace

bool HasAlpha(const Bitmap& bitmap) {
  uint8_t alpha = 255;
  for (size_t i = 3; i < bitmap.rgba.size(); i += 4) alpha &= bitmap.rgba[i];
  return alpha != 255;
}

absl::StatusOr<Size> DeclaredSize(std::string_view file) {
  if (IsPng(file)) return PngSize(file);
  if (IsJpeg(file)) return JpegSize(file);
  if (IsNetpbm(file)) return NetpbmSize(file);
  return UnknownFormat();
}

absl::StatusOr<Bitmap> Decode(std::string_view file) {
  if (IsPng(file)) return DecodePng(file);
  if (IsJpeg(file)) return DecodeJpeg(file);
  if (IsNetpbm(file)) return DecodeNetpbm(file);
  return UnknownFormat();
}

}  // namespace scenecast::image
