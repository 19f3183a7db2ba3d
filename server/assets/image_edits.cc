#include "server/assets/image_edits.h"

#include <glm/geometric.hpp>
#include <libyuv/scale_argb.h>

#include "wire/status/status_macros.h"

namespace scenecast::assets {
namespace {

absl::StatusOr<std::shared_ptr<Image>> NewWhite(image::Size size, MemoryBudget& memory) {
  auto image = std::make_shared<Image>();
  ASSIGN_OR_RETURN(image->lease, memory.Reserve(size.pixels() * 4));
  image->bitmap = {size, std::vector<uint8_t>(size.pixels() * 4, 255)};
  return image;
}

image::Size LargestOf(std::span<const ImageRef> images) {
  image::Size size{1, 1};
  for (const ImageRef& image : images) {
    if (image == nullptr) continue;
    size = {std::max(size.width, image->bitmap.size.width),
            std::max(size.height, image->bitmap.size.height)};
  }
  return size;
}

void Scale(const image::Bitmap& from, image::Size size, uint8_t* to) {
  const glm::ivec2 before(from.size.width, from.size.height);
  const glm::ivec2 after(size.width, size.height);
  libyuv::ARGBScale(from.rgba.data(), 4 * before.x, before.x, before.y, to, 4 * after.x, after.x,
                    after.y, libyuv::kFilterBox);
}

absl::Status CopyChannel(const Image& from, size_t channel, Image& to, size_t into,
                         MemoryBudget& memory) {
  ASSIGN_OR_RETURN(const auto scaled, NewWhite(to.bitmap.size, memory));
  Scale(from.bitmap, to.bitmap.size, scaled->bitmap.rgba.data());
  for (size_t i = 0; i < to.bitmap.rgba.size(); i += 4)
    to.bitmap.rgba[i + into] = scaled->bitmap.rgba[i + channel];
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ImageRef> Stacked(std::span<const ImageRef> images, MemoryBudget& memory) {
  if (images.size() == 1) return images[0];
  const image::Size largest = LargestOf(images);
  const image::Size size{std::min(largest.width, 2048U), std::min(largest.height, 2048U)};
  ASSIGN_OR_RETURN(
      auto stack,
      NewWhite({size.width, static_cast<uint32_t>(size.height * images.size())}, memory));
  for (size_t i = 0; i < images.size(); ++i)
    Scale(images[i]->bitmap, size, &stack->bitmap.rgba[i * size.pixels() * 4]);
  return stack;
}

absl::StatusOr<ImageRef> WithAlphaOf(const ImageRef& color, const Image& mask,
                                     MemoryBudget& memory) {
  ASSIGN_OR_RETURN(auto image, NewWhite((color != nullptr ? *color : mask).bitmap.size, memory));
  if (color != nullptr) image->bitmap = color->bitmap;
  RETURN_IF_ERROR(CopyChannel(mask, mask.translucent ? 3 : 1, *image, 3, memory));
  image->translucent = HasAlpha(image->bitmap);
  return image;
}

absl::StatusOr<ImageRef> AsMetallicRoughness(const ImageRef& roughness, const ImageRef& metalness,
                                             MemoryBudget& memory) {
  ASSIGN_OR_RETURN(auto image, NewWhite(LargestOf(std::array{roughness, metalness}), memory));
  if (roughness != nullptr) RETURN_IF_ERROR(CopyChannel(*roughness, 1, *image, 1, memory));
  if (metalness != nullptr) RETURN_IF_ERROR(CopyChannel(*metalness, 2, *image, 2, memory));
  return image;
}

bool IsGrey(const Image& image) {
  // A JPEG's greys are not quite even.
  constexpr int kTolerance = 8;
  const std::vector<uint8_t>& rgba = image.bitmap.rgba;
  for (size_t i = 0; i < rgba.size(); i += 4) {
    if (std::abs(rgba[i] - rgba[i + 1]) > kTolerance ||
        std::abs(rgba[i + 1] - rgba[i + 2]) > kTolerance)
      return false;
  }
  return true;
}

absl::StatusOr<ImageRef> NormalsOfHeights(const Image& heights, MemoryBudget& memory) {
  const size_t width = heights.bitmap.size.width;
  const size_t height = heights.bitmap.size.height;
  ASSIGN_OR_RETURN(auto normals, NewWhite(heights.bitmap.size, memory));
  const auto at = [&](size_t x, size_t y) {
    return heights.bitmap.rgba[4 * (y % height * width + x % width) + 1] / 255.0 *
           static_cast<double>(width) / 50;
  };
  for (size_t y = 0; y < height; ++y) {
    for (size_t x = 0; x < width; ++x) {
      const glm::dvec3 normal = glm::normalize(
          glm::dvec3(at(x + width - 1, y) - at(x + 1, y), at(x, y + 1) - at(x, y + height - 1), 2));
      for (int c = 0; c < 3; ++c)
        normals->bitmap.rgba[4 * (y * width + x) + c] = std::lround(127.5 * (normal[c] + 1));
    }
  }
  return normals;
}

}  // namespace scenecast::assets
