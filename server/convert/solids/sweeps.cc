#include "server/convert/solids/sweeps.h"

#include <algorithm>

#include <glm/glm.hpp>

namespace scenecast::convert {
namespace {

// A bevel that just fits, such as half a slab's thickness, then leaves a face between its strips.
// That face is too narrow to outlast the cleaning of the result.
constexpr double kJustUnder = 1 - 1e-7;

// Empty if the bevel does not fit.
std::vector<Profile> ProfilesOf(std::span<const Ring> rings, const BevelOptions& bevel,
                                const FaceList& faces) {
  std::vector<Profile> profiles;
  size_t points = 0;
  for (const Ring& ring : rings) {
    std::optional<Profile> profile = Bevelled(ring, bevel);
    if (!profile) return {};
    faces.RequireRoomFor(points += profile->size());
    profiles.push_back(*std::move(profile));
  }
  return profiles;
}

Triangulation FillAt(const std::vector<Profile>& profiles, double radius) {
  std::vector<Ring> rings;
  for (const Profile& profile : profiles) {
    if (rings.emplace_back(RingOf(profile, radius)).size() < 3) return {.fault = {{0}}};
  }
  return rings.empty() ? Triangulation{.fault = {{0}}} : TriangulateRings(rings);
}

// How far along the profile each point lies, and then the first again.
std::vector<double> LengthsAlong(const Profile& profile, const BevelOptions& bevel) {
  std::vector<double> lengths = {0};
  for (size_t i = 0; i < profile.size(); ++i) {
    const glm::dvec2 from = profile[i].At(bevel.radius);
    const glm::dvec2 to = profile[(i + 1) % profile.size()].At(bevel.radius);
    const bool hidden = bevel.has_axis && from.x == 0 && to.x == 0;
    lengths.push_back(lengths.back() + (hidden ? 0 : glm::distance(from, to)));
  }
  return lengths;
}

// The way over an extrusion's wall, from the back to the front. x is outward, and y is along Z.
Profile WallOf(double depth, const BevelOptions& bevel) {
  const double flat = depth / 2 - bevel.radius;
  const auto round = [&](const glm::dvec2& way) { return ProfilePoint{{0, flat}, way, way}; };
  Profile front = {round({1, 0})};
  if (bevel.radius > 0 && bevel.segments == 1) {
    const glm::dvec2 slant(std::sqrt(0.5));
    front.insert(front.end(), {{{0, flat}, {1, 0}, slant}, {{0, flat}, {0, 1}, slant}});
  } else if (bevel.radius > 0) {
    for (uint32_t i = 1; i < bevel.segments; ++i) {
      const double angle = glm::radians(90.0) * i / bevel.segments;
      front.push_back(round({std::cos(angle), std::sin(angle)}));
    }
    front.push_back(round({0, 1}));
  }
  const glm::dvec2 mirror(1, -1);
  Profile wall;
  for (auto point = front.rbegin(); point != front.rend(); ++point)
    wall.push_back({point->center * mirror, point->outward * mirror, point->normal * mirror});
  wall.insert(wall.end(), front.begin(), front.end());
  return wall;
}

}  // namespace

bool Extrude(std::span<const Ring> rings, double depth, BevelOptions bevel, FaceList& faces) {
  bevel.radius *= kJustUnder;
  const std::vector<Profile> profiles = ProfilesOf(rings, bevel, faces);
  const Triangulation cap = FillAt(profiles, 0);
  if (2 * bevel.radius >= depth || cap.fault ||
      (bevel.radius > 0 && FillAt(profiles, bevel.radius).fault))
    return false;
  const Profile wall = WallOf(depth, bevel);
  const std::vector<double> across = LengthsAlong(wall, bevel);
  for (const Profile& profile : profiles) {
    const std::vector<double> along = LengthsAlong(profile, bevel);
    const auto corner = [&](size_t i, size_t row) {
      const ProfilePoint& point = profile[i % profile.size()];
      const glm::dvec2 place = wall[row].At(bevel.radius);
      const glm::dvec2 slope = wall[row].normal;
      // The chamfer of a corner lies nearer to its centre than those of the sides, so is steeper.
      const double run =
          bevel.segments == 1 ? std::min(1.0, glm::dot(point.normal, point.outward)) : 1;
      return FaceCorner{{point.At(place.x), place.y},
                        glm::normalize(glm::dvec3(point.normal * slope.x, slope.y * run)),
                        {along[i], -across[row]}};
    };
    for (size_t i = 0; i < profile.size(); ++i) {
      for (size_t row = 0; row + 1 < wall.size(); ++row)
        faces.AddQuad(corner(i, row), corner(i + 1, row), corner(i + 1, row + 1),
                      corner(i, row + 1));
    }
  }
  for (const double side : {1, -1}) {
    const auto corner = [&](const glm::dvec2& point) {
      return FaceCorner{
          {point, side * wall.back().At(bevel.radius).y}, {0, 0, side}, {side * point.x, -point.y}};
    };
    for (const auto& [a, b, c] : cap.triangles)
      faces.Add({corner(a), corner(side > 0 ? b : c), corner(side > 0 ? c : b)});
  }
  return true;
}

bool Revolve(std::span<const Ring> rings, const RevolveOptions& options, BevelOptions bevel,
             FaceList& faces) {
  bevel.radius *= kJustUnder;
  bevel.has_axis = true;
  const std::vector<Profile> profiles = ProfilesOf(rings, bevel, faces);
  const Triangulation cap = FillAt(profiles, bevel.radius);
  if (cap.fault) return false;
  const bool whole = options.degrees == 360;
  const auto steps = static_cast<uint32_t>(
      std::max(1.0, std::ceil(options.segments * options.degrees / 360 - 1e-9)));
  const auto swept = [&](const glm::dvec3& vector, uint32_t step) {
    const double angle = glm::radians(options.start_degrees +
                                      options.degrees * (whole ? step % steps : step) / steps);
    return glm::dvec3(vector.x * std::cos(angle) + vector.z * std::sin(angle), vector.y,
                      vector.z * std::cos(angle) - vector.x * std::sin(angle));
  };
  for (const Profile& profile : profiles) {
    const std::vector<double> along = LengthsAlong(profile, bevel);
    const auto corner = [&](size_t i, uint32_t step) {
      const ProfilePoint& point = profile[i % profile.size()];
      return FaceCorner{swept({point.At(bevel.radius), 0}, step),
                        swept({point.normal, 0}, step),
                        {static_cast<double>(step) / steps, 1 - along[i] / along.back()}};
    };
    for (size_t i = 0; i < profile.size(); ++i) {
      for (uint32_t step = 0; step < steps; ++step)
        faces.AddQuad(corner(i, step), corner(i, step + 1), corner(i + 1, step + 1),
                      corner(i + 1, step));
    }
  }
  if (whole) return true;
  for (const double side : {1, -1}) {
    const uint32_t step = side > 0 ? 0 : steps;
    const auto corner = [&](const glm::dvec2& point) {
      return FaceCorner{
          swept({point, 0}, step), swept({0, 0, side}, step), {side * point.x, -point.y}};
    };
    for (const auto& [a, b, c] : cap.triangles)
      faces.Add({corner(a), corner(side > 0 ? b : c), corner(side > 0 ? c : b)});
  }
  return true;
}

}  // namespace scenecast::convert
