#include "server/sim/ease.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace scenecast::sim {
namespace {

constexpr int kShapes = 7;

// A fall that lands at 4/11 of the time, and three bounces that each reach a quarter of the last.
double BounceOut(double t) {
  const double x = t * 2.75;
  if (x < 1) return x * x;
  const double half = x < 2 ? 0.5 : x < 2.5 ? 0.25 : 0.125;
  const double middle = 3 - 3 * half;
  return 1 - half * half + (x - middle) * (x - middle);
}

double In(EaseShape shape, double t) {
  if (t <= 0 || t >= 1) return std::clamp(t, 0.0, 1.0);
  switch (shape) {
    case EaseShape::kQuad:
      return t * t;
    case EaseShape::kCubic:
      return t * t * t;
    case EaseShape::kSine:
      return 1 - std::cos(t * std::numbers::pi / 2);
    case EaseShape::kExpo:
      return std::exp2(10 * (t - 1));
    case EaseShape::kBack:
      return t * t * (t + 1.70158 * (t - 1));
    case EaseShape::kElastic:
      return std::exp2(10 * (t - 1)) * std::cos((t - 1) * 2 * std::numbers::pi / 0.3);
    case EaseShape::kBounce:
      break;
  }
  return 1 - BounceOut(1 - t);
}

double ValueOf(EaseShape shape, EaseEnds ends, double t) {
  if (ends == EaseEnds::kIn) return In(shape, t);
  if (ends == EaseEnds::kOut) return 1 - In(shape, 1 - t);
  return t < 0.5 ? In(shape, 2 * t) / 2 : 1 - In(shape, 2 - 2 * t) / 2;
}

}  // namespace

const EaseTable& TableOf(EaseShape shape, EaseEnds ends) {
  static const auto kTables = [] {
    std::array<std::array<EaseTable, 3>, kShapes> tables{};
    for (int i = 0; i < kShapes * 3; ++i) {
      for (int point = 0; point < kEaseSegments + 2; ++point) {
        tables[i / 3][i % 3][point] =
            static_cast<float>(ValueOf(static_cast<EaseShape>(i / 3), static_cast<EaseEnds>(i % 3),
                                       std::min(1.0, 1.0 * point / kEaseSegments)));
      }
    }
    return tables;
  }();
  return kTables[static_cast<int>(shape)][static_cast<int>(ends)];
}

}  // namespace scenecast::sim
