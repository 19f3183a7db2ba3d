#include "server/assets/lighting/light_rows.h"

#include <array>

#include <glm/common.hpp>

#include "server/assets/pixels.h"
#include "server/assets/srgb.h"
#include "wire/status/errors.h"

namespace scenecast::assets {
namespace {

absl::Status DecodeLowRange(std::string_view file, const TakeRow& take) {
  ASSIGN_OR_RETURN(const image::Bitmap bitmap, PixelsOfImage(file));
  const std::array<float, 256>& linear = LinearLevels();
  std::vector<glm::vec3> row(bitmap.size.width);
  for (uint32_t y = 0; y < bitmap.size.height; ++y) {
    for (size_t x = 0; x < row.size(); ++x) {
      const uint8_t* pixel = &bitmap.rgba[4 * (y * row.size() + x)];
      row[x] = {linear[pixel[0]], linear[pixel[1]], linear[pixel[2]]};
    }
    take(y, row);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<LightRows> LightRows::Open(std::string_view file, image::Size most,
                                          const Limits& limits) {
  LightRows rows;
  rows.file_ = file;
  const absl::StatusOr<image::Size> size =
      IsRadiance(file) ? RadianceSize(file) : SizeOfImage(file);
  if (!size.ok())
    return IsRadiance(file) ? size.status()
                            : wire::InContext("it is no Radiance .hdr or EXR", size.status());
  rows.full_ = *size;
  RETURN_IF_ERROR(CheckLimit(limits, &Limits::max_image_side,
                             std::max(rows.full_.width, rows.full_.height),
                             "pixels along a side of the image"));
  rows.size_ = {std::min(rows.full_.width, most.width), std::min(rows.full_.height, most.height)};
  return rows;
}

absl::Status LightRows::Read(MemoryBudget& memory, const TakeRow& take) const {
  const bool high_range = IsRadiance(file_);
  ASSIGN_OR_RETURN(const MemoryBudget::Lease working,
                   memory.Reserve(high_range ? 0 : full_.pixels() * 4));
  std::vector<glm::vec4> sums(size_.width, glm::vec4(0));
  std::vector<glm::vec3> means(size_.width);
  uint32_t rows = 0;
  const auto shrunk = [&](uint64_t y) { return y * size_.height / full_.height; };
  const TakeRow add = [&](uint32_t y, std::span<const glm::vec3> row) {
    for (size_t x = 0; x < row.size(); ++x)
      sums[x * size_.width / row.size()] += glm::vec4(glm::min(row[x], 1e9F), 1);
    // A file may run from the bottom up, so this counts the rows that belong together.
    const auto first_of = [&](uint64_t i) {
      return (i * full_.height + size_.height - 1) / size_.height;
    };
    if (++rows < first_of(shrunk(y) + 1) - first_of(shrunk(y))) return;
    for (size_t x = 0; x < sums.size(); ++x) means[x] = glm::vec3(sums[x]) / sums[x].w;
    take(shrunk(y), means);
    std::ranges::fill(sums, glm::vec4(0));
    rows = 0;
  };
  return high_range ? DecodeRadiance(file_, add) : DecodeLowRange(file_, add);
}

}  // namespace scenecast::assets
