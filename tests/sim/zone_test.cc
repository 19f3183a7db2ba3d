// Where zones put particles, by statistics.

#include "server/sim/zone.h"

#include <functional>
#include <numbers>

#include <gtest/gtest.h>

namespace scenecast::sim {
namespace {

using Shape = Zone::Shape;
using Where = std::function<bool(const glm::vec3&)>;

constexpr int kSamples = 20'000;
// Four standard errors of a share.
constexpr double kMargin = 0.0142;
using std::numbers::pi;

double Share(const Zone& zone, Fill fill, const Where& where) {
  int hits = 0;
  for (int i = 0; i < kSamples; ++i) {
    Random random(Derive(3, i));
    const Spot spot = zone.Sample(fill, random);
    EXPECT_NEAR(glm::length(spot.normal), 1, 1e-4);
    hits += where(spot.position) ? 1 : 0;
  }
  return 1.0 * hits / kSamples;
}

float FromAxis(const glm::vec3& p) { return std::hypot(p.x, p.z); }
bool Near(float a, float b) { return std::abs(a - b) < 1e-4F; }

const Zone kSphere{Shape::kSphere, 2, 1};
const Zone kBox{.shape = Shape::kBox, .half_size = {1, 2, 3}};
const Zone kDisc{Shape::kDisc, 2, 1};
const Zone kCylinder{Shape::kCylinder, 2, 0, 3};
const Zone kCone{Shape::kCone, 3, 0, 4};
const Zone kRing{Shape::kRing, 2, 1};
const Zone kRect{.shape = Shape::kRect, .half_size = {1, 0, 3}};

TEST(Zones, VolumesAreFilledEvenlyAndContainTheirPoints) {
  for (const Zone& zone : {kSphere, kBox, kDisc, kCylinder, kCone, kRing, kRect}) {
    EXPECT_GT(Share(zone, Fill::kVolume, [&](const glm::vec3& p) { return zone.Contains(p); }),
              0.999);
    EXPECT_FALSE(zone.Contains({3.1F, 0, 0}));
    EXPECT_NEAR(Share(zone, Fill::kVolume, [](const glm::vec3& p) { return p.x > 0 && p.z < 0; }),
                0.25, kMargin);
  }
  EXPECT_NEAR(Share(kSphere, Fill::kVolume, [](auto p) { return glm::length(p) < 1.5; }),
              (3.375 - 1) / 7, kMargin);
  EXPECT_NEAR(Share(kBox, Fill::kVolume, [](auto p) { return p.y > 1; }), 0.25, kMargin);
  EXPECT_NEAR(Share(kDisc, Fill::kVolume, [](auto p) { return FromAxis(p) < 1.5; }), 1.25 / 3,
              kMargin);
  EXPECT_NEAR(Share(kCylinder, Fill::kVolume, [](auto p) { return FromAxis(p) < 1 && p.y > 0; }),
              0.125, kMargin);
  EXPECT_NEAR(Share(kCone, Fill::kVolume, [](auto p) { return p.y > 2; }), 0.125, kMargin);
  // By Pappus: the outer half of the tube has its centroid 4 r / 3 pi further out.
  EXPECT_NEAR(Share(kRing, Fill::kVolume, [](auto p) { return FromAxis(p) > 2; }),
              (2 + 4 / (3 * pi)) / 4, kMargin);
  EXPECT_EQ(Share(Zone(), Fill::kVolume, [](auto p) { return p == glm::vec3(0); }), 1);
}

TEST(Zones, SurfacesAreWeightedByArea) {
  EXPECT_NEAR(
      Share(kSphere, Fill::kSurface, [](auto p) { return Near(glm::length(p), 2) && p.y > 1; }),
      0.25, kMargin);
  EXPECT_NEAR(Share(kBox, Fill::kSurface, [](auto p) { return Near(std::abs(p.x), 1); }), 6.0 / 11,
              kMargin);
  EXPECT_NEAR(Share(kCylinder, Fill::kSurface, [](auto p) { return Near(FromAxis(p), 2); }), 0.6,
              kMargin);
  EXPECT_NEAR(Share(kCone, Fill::kSurface, [](auto p) { return p.y == 0; }), 3.0 / 8, kMargin);
  EXPECT_NEAR(Share(kCone, Fill::kSurface,
                    [](auto p) { return p.y > 2 && Near(FromAxis(p), 3 - 0.75F * p.y); }),
              5.0 / 32, kMargin);
  EXPECT_NEAR(
      Share(kRing, Fill::kSurface,
            [](auto p) { return FromAxis(p) > 2 && Near(std::hypot(FromAxis(p) - 2, p.y), 1); }),
      (2 + 2 / pi) / 4, kMargin);
}

TEST(Zones, EdgesAreWeightedByLength) {
  for (const Zone& zone : {kSphere, kDisc, kCone, kRing}) {
    EXPECT_EQ(Share(zone, Fill::kEdge,
                    [&](auto p) { return p.y == 0 && Near(FromAxis(p), zone.radius); }),
              1);
  }
  EXPECT_NEAR(
      Share(kCylinder, Fill::kEdge, [](auto p) { return p.y == 1.5F && Near(FromAxis(p), 2); }),
      0.5, kMargin);
  EXPECT_NEAR(
      Share(kBox, Fill::kEdge, [](auto p) { return std::abs(p.x) == 1 && std::abs(p.y) == 2; }),
      0.5, kMargin);
  EXPECT_NEAR(Share(kRect, Fill::kEdge, [](auto p) { return std::abs(p.x) == 1; }), 0.75, kMargin);
}

TEST(Zones, PathsGoByLengthAndMeshesByArea) {
  auto path = std::make_shared<Pieces>();
  path->AddLine({0, 0, 0}, {3, 0, 0});
  for (int i = 0; i < 10; ++i)
    path->AddLine({3, 0.1F * static_cast<float>(i), 0}, {3, 0.1F * static_cast<float>(i + 1), 0});
  EXPECT_NEAR(
      Share({.shape = Shape::kPieces, .pieces = path}, Fill::kEdge, [](auto p) { return p.x < 2; }),
      0.5, kMargin);

  auto mesh = std::make_shared<Pieces>();
  mesh->AddTriangle({0, 0, 0}, {2, 0, 0}, {0, 2, 0});
  mesh->AddTriangle({0, 0, 1}, {0, 0, 1}, {0, 0, 1});
  mesh->AddTriangle({0, 0, 5}, {1, 0, 5}, {0, 1, 5});
  const Zone zone{.shape = Shape::kPieces, .pieces = mesh};
  EXPECT_NEAR(Share(zone, Fill::kSurface, [](auto p) { return p.z == 5; }), 0.2, kMargin);
  EXPECT_NEAR(Share(zone, Fill::kSurface, [](auto p) { return p.x > 1; }), 0.2, kMargin);
}

TEST(Cone, ItIsEvenOverItsSolidAngle) {
  const glm::vec3 axis = glm::normalize(glm::vec3(1, -2, 2));
  int inner = 0;
  glm::dvec3 sum(0);
  for (int i = 0; i < kSamples; ++i) {
    Random random(Derive(4, i));
    const glm::vec3 direction = DirectionInCone(axis, 0.5F, random);
    ASSERT_GE(glm::dot(direction, axis), 0.4999F);
    inner += glm::dot(direction, axis) > std::cos(pi / 6) ? 1 : 0;
    sum += direction;
  }
  EXPECT_NEAR(1.0 * inner / kSamples, (1 - std::cos(pi / 6)) / 0.5, kMargin);
  EXPECT_LT(glm::distance(sum / double{kSamples}, 0.75 * glm::dvec3(axis)), kMargin);
}

}  // namespace

}  // namespace scenecast::sim
