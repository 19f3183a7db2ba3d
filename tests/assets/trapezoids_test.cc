#include "server/assets/geometry/trapezoids.h"

#include <numbers>
#include <random>

#include <gtest/gtest.h>

namespace scenecast::assets {
namespace {

double AreaLeftOf(const FlatSegment& side) {
  return (side[0].x * side[1].y - side[0].y * side[1].x) / 2;
}

TEST(FillLoops, FillsAStarWithAHoleAndLeavesOutOpenChains) {
  // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp): the test is to be the same every time.
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<FlatSegment> segments;
    // The outline, and a clockwise hole.
    for (const double radius : {10.0, -2.0}) {
      std::vector<glm::dvec2> corners(5 + random() % 20);
      for (size_t i = 0; i < corners.size(); ++i) {
        const double angle = 2 * std::numbers::pi * double(i) / double(corners.size());
        const double reach = radius * std::uniform_real_distribution(0.5, 1.0)(random);
        corners[i] = {std::abs(reach) * std::cos(angle), reach * std::sin(angle)};
      }
      for (size_t i = 0; i < corners.size(); ++i)
        segments.push_back({corners[i], corners[(i + 1) % corners.size()]});
    }
    double wanted = 0;
    for (const FlatSegment& segment : segments) wanted += AreaLeftOf(segment);
    segments.push_back({glm::dvec2(-20, 0.5), glm::dvec2(20, 1.5)});
    std::ranges::shuffle(segments, random);
    double filled = 0;
    for (const Trapezoid& piece : FillLoops(segments, 1e-9)) {
      for (size_t i = 0; i < 4; ++i) filled += AreaLeftOf({piece.at(i), piece.at((i + 1) % 4)});
    }
    ASSERT_NEAR(filled, wanted, 1e-6) << round;
  }
}

}  // namespace
}  // namespace scenecast::assets
