#include "server/batch/shadows/tent_image.h"

#include <algorithm>
#include <array>

namespace scenecast::batch {
namespace {

// A second difference, shared between two neighbouring texels.
struct Tap {
  int first;
  std::array<double, 2> weights;
};

std::array<Tap, 3> TapsOf(double middle, double radius) {
  const double slope = 1 / (radius * radius);
  const auto tap = [](double place, double weight) {
    const int first = static_cast<int>(place);
    return Tap{first, {weight * (first + 1 - place), weight * (place - first)}};
  };
  return {tap(middle - radius, slope), tap(middle, -2 * slope), tap(middle + radius, slope)};
}

}  // namespace

TentImage::TentImage(int side, float widest)
    : side_(side),
      widest_(std::max(widest, 1.0F)),
      border_(static_cast<int>(widest_) + 2),
      stride_(side + 2 * border_),
      differences_(static_cast<size_t>(stride_) * stride_) {}

void TentImage::Add(const glm::vec2& middle, const glm::vec2& radius, float amount) {
  if (!(std::min(middle.x, middle.y) >= -0.5F &&
        std::max(middle.x, middle.y) <= static_cast<float>(side_) - 0.5F))
    return;
  const auto taps = [&](int axis) {
    return TapsOf(double{middle[axis]} + border_,
                  radius[axis] > 1 ? std::min(radius[axis], widest_) : 1);
  };
  const std::array<Tap, 3> across = taps(0);
  for (const Tap& up : taps(1)) {
    for (int row = 0; row < 2; ++row) {
      double* line = &differences_[static_cast<size_t>(up.first + row) * stride_];
      const double weight = up.weights[row] * amount;
      for (const Tap& tap : across) {
        line[tap.first] += tap.weights[0] * weight;
        line[tap.first + 1] += tap.weights[1] * weight;
      }
    }
  }
}

std::vector<float> TentImage::Resolve() {
  std::vector<float> image;
  image.reserve(static_cast<size_t>(side_) * side_);
  // Of each column, summed down to the present row. A difference shows from the next texel on.
  std::vector<double> slopes(stride_);
  std::vector<double> values(stride_);
  for (int y = 0; y < border_ + side_; ++y) {
    double slope = 0;
    double value = 0;
    for (int x = 0; y >= border_ && x < border_ + side_; ++x) {
      if (x >= border_) image.push_back(static_cast<float>(value));
      value += slope += values[x];
    }
    const double* line = &differences_[static_cast<size_t>(y) * stride_];
    for (int x = 0; x < border_ + side_; ++x) values[x] += slopes[x] += line[x];
  }
  std::ranges::fill(differences_, 0);
  return image;
}

}  // namespace scenecast::batch
