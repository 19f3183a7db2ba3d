#include "server/assets/pixels.h"

#include "server/assets/ktx2/container.h"
#include "server/assets/lighting/radiance.h"
#include "wire/files/formats.h"

namespace scenecast::assets {

absl::StatusOr<image::Size> SizeOfImage(std::string_view file) {
  if (IsRadiance(file))
    return absl::InvalidArgumentError(
        "it is an HDR or EXR image, which can be a panorama but not a texture");
  if (wire::ImageFormatOf(file) != wire::ImageFormat::kBuiltIn)
    return absl::InvalidArgumentError(
        "it is not a PNG, JPEG, WebP, AVIF, TGA, BMP, KTX2 or Netpbm file");
  return IsKtx2(file) ? Ktx2Size(file) : image::DeclaredSize(file);
}

absl::StatusOr<image::Bitmap> PixelsOfImage(std::string_view file) {
  return IsKtx2(file) ? DecodeKtx2(file) : image::Decode(file);
}

}  // namespace scenecast::assets
