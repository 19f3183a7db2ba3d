// OpenCV's models of a lens. Directions are in its axes too: right, down and forward.
#pragma once

#include <array>
#include <optional>

#include <glm/glm.hpp>

namespace scenecast::wire {

// Pixels count from the picture's top left corner, so the middle of the first is (0.5, 0.5).
struct LensModel {
  glm::dvec2 size{1};
  glm::dvec2 focal_length{1};
  glm::dvec2 principal_point{0};
  // As Intrinsics in camera.proto has them. A fisheye uses the first four.
  std::array<double, 12> coefficients{};
  // 0 or 1. Any number is safe, as this struct comes from workers in bytes.
  uint64_t fisheye = 0;

  bool distorts() const { return fisheye != 0 || coefficients != decltype(coefficients){}; }
  // The same view, in a picture of another size.
  LensModel Resized(const glm::dvec2& pixels) const;
  // Nothing for what is behind a lens that is no fisheye.
  std::optional<glm::dvec2> Project(const glm::dvec3& point) const;
  // Of unit length. Nothing beyond the place where the distortion turns back on itself.
  std::optional<glm::dvec3> Unproject(const glm::dvec2& pixel) const;

  bool operator==(const LensModel&) const = default;
};

// `distortion` and `fisheye` are lists of numbers. Those that a model has no use for are dropped.
template <typename Numbers>
LensModel LensModelOf(const glm::dvec2& size, const glm::dvec2& focal_length,
                      const glm::dvec2& opencv_center, const Numbers& distortion,
                      const Numbers& fisheye) {
  LensModel lens{size, focal_length, opencv_center + 0.5, {}, fisheye.empty() ? 0U : 1U};
  const Numbers& given = fisheye.empty() ? distortion : fisheye;
  std::copy_n(given.begin(), std::min<size_t>(given.size(), lens.coefficients.size()),
              lens.coefficients.begin());
  return lens;
}

}  // namespace scenecast::wire
