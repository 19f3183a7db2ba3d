#include <fmt/core.h>
#include <glm/glm.hpp>
#include <scenecast/compare.h>

namespace scenecast {
namespace {

constexpr uint32_t kMostShift = 8;

float Linear(uint8_t level) {
  static const std::array<float, 256> kTable = [] {
    std::array<float, 256> table{};
    for (size_t i = 0; i < table.size(); ++i) {
      const float srgb = static_cast<float>(i) / 255;
      table.at(i) = srgb <= 0.04045F ? srgb / 12.92F : std::pow((srgb + 0.055F) / 1.055F, 2.4F);
    }
    return table;
  }();
  return kTable.at(level);
}

// CIELAB under D65, of the colour over black, and then alpha on the scale of lightness.
glm::vec4 Appearance(const glm::u8vec4& pixel) {
  const float alpha = static_cast<float>(pixel.a) / 255;
  const glm::vec3 light = alpha * glm::vec3(Linear(pixel.r), Linear(pixel.g), Linear(pixel.b));
  const auto response = [&](const glm::vec3& weights, float white) {
    const float share = glm::dot(weights, light) / white;
    return share > 0.008856F ? std::cbrt(share) : 7.787F * share + 16.0F / 116;
  };
  const float x = response({0.4124, 0.3576, 0.1805}, 0.9505F);
  const float y = response({0.2126, 0.7152, 0.0722}, 1);
  const float z = response({0.0193, 0.1192, 0.9505}, 1.089F);
  return {116 * y - 16, 500 * (x - y), 200 * (y - z), 100 * alpha};
}

// From a colour to the nearest that `image` has around (x, y), or to the first that is near enough.
double DistanceAround(const glm::u8vec4& color, const Image& image, uint32_t x, uint32_t y,
                      const Tolerance& tolerance) {
  const glm::vec4 wanted = Appearance(color);
  const uint32_t shift = tolerance.shift;
  double least = glm::distance(wanted, Appearance(image.At(x, y)));
  for (uint32_t row = y - std::min(y, shift); row <= std::min(y + shift, image.height - 1); ++row) {
    for (uint32_t column = x - std::min(x, shift);
         column <= std::min(x + shift, image.width - 1) && least > tolerance.color; ++column)
      least = std::min<double>(least, glm::distance(wanted, Appearance(image.At(column, row))));
  }
  return least;
}

// Returns the pixel of the difference.
glm::u8vec4 ComparePixel(const Image& expected, const Image& actual, uint32_t x, uint32_t y,
                         const Tolerance& tolerance, Comparison& result) {
  constexpr glm::u8vec4 kRed(255, 0, 0, 255);
  const auto has = [&](const Image& image) { return x < image.width && y < image.height; };
  if (!has(expected) || !has(actual)) {
    ++result.differing;
    return kRed;
  }
  const glm::u8vec4 one = expected.At(x, y);
  const glm::u8vec4 other = actual.At(x, y);
  if (one == other) return {glm::u8vec3(160 + (one.r + 2 * one.g + one.b) / 12), 255};
  // Both ways, or a thin thing that only one of them has would go unseen.
  const double distance = std::max(DistanceAround(one, actual, x, y, tolerance),
                                   DistanceAround(other, expected, x, y, tolerance));
  if (distance <= tolerance.color) return {255, 220, 0, 255};
  ++result.differing;
  result.worst = std::max(result.worst, distance);
  return kRed;
}

bool IsWhole(const Image& image) {
  return image.rgba.size() == size_t{image.width} * image.height * 4;
}

}  // namespace

absl::StatusOr<Comparison> Compare(const Image& expected, const Image& actual,
                                   const Tolerance& tolerance) {
  if (!(tolerance.color >= 0 && tolerance.share >= 0 && tolerance.share <= 1) ||
      tolerance.shift > kMostShift) {
    return absl::InvalidArgumentError(
        "a tolerance needs a color of at least 0, a shift from 0 to 8, and a share from 0 to 1");
  }
  if (!IsWhole(expected) || !IsWhole(actual))
    return absl::InvalidArgumentError("an image does not have four bytes for each pixel");
  Comparison result;
  const bool one_size = expected.width == actual.width && expected.height == actual.height;
  Image& difference = result.difference;
  difference = {actual.width, actual.height};
  difference.rgba.reserve(actual.rgba.size());
  for (uint32_t y = 0; y < actual.height; ++y) {
    for (uint32_t x = 0; x < actual.width; ++x) {
      const glm::u8vec4 pixel = ComparePixel(expected, actual, x, y, tolerance, result);
      difference.rgba.insert(difference.rgba.end(), {pixel.r, pixel.g, pixel.b, pixel.a});
    }
  }
  const auto allowed = static_cast<uint64_t>(tolerance.share * actual.width * actual.height);
  result.alike = one_size && result.differing <= allowed;
  result.summary =
      one_size
          ? fmt::format("{} of {} pixels differ{}, and {} may", result.differing,
                        actual.rgba.size() / 4,
                        result.differing == 0 ? "" : fmt::format(", by up to {:.1f}", result.worst),
                        allowed)
          : fmt::format("the sizes differ: {}x{} and {}x{}", expected.width, expected.height,
                        actual.width, actual.height);
  return result;
}

}  // namespace scenecast
