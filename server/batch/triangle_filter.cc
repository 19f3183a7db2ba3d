#include "server/batch/triangle_filter.h"

namespace scenecast::batch {
namespace {

// Each lane has a triangle.
constexpr size_t kLanes = 4;
using Floats = float __attribute__((vector_size(4 * kLanes)));
using Mask = int32_t __attribute__((vector_size(4 * kLanes)));
using Corners = std::array<Floats, 3>;

// In pixels. Rasterisers move a corner to the nearest 256th.
constexpr float kSnap = 1.0F / 200;
// In sides of the picture. Beyond it, rounding grows with the distance.
constexpr float kGuardBand = 2;
// One that spans more rows and more columns than this is not looked into.
constexpr float kMostRows = 12;

Floats Least(Floats a, Floats b) { return a < b ? a : b; }
Floats Most(Floats a, Floats b) { return a > b ? a : b; }
Floats Least(const Corners& all) { return Least(Least(all[0], all[1]), all[2]); }
Floats Most(const Corners& all) { return Most(Most(all[0], all[1]), all[2]); }
Floats Magnitude(Floats a) { return Most(a, -a); }
bool AnyLane(Mask mask) { return (mask[0] | mask[1] | mask[2] | mask[3]) != 0; }

// The middle of a pixel lies between two places that round differently.
Floats Nearest(Floats a) {
  constexpr float kLosesFraction = 3 << 22;
  return a + kLosesFraction - kLosesFraction;
}

// Whether the triangle, grown by `margin`, has the middle of a pixel. It goes row by row, and only
// for the lanes of `open`.
Mask CoversAMiddle(const Corners& x, const Corners& y, Floats margin, Mask open) {
  const Floats first_row = Nearest(Least(y) - margin) + 0.5F;
  const Floats last_row = Nearest(Most(y) + margin) - 0.5F;
  Mask covers = open && last_row - first_row >= kMostRows;
  const Mask clockwise = (x[1] - x[0]) * (y[2] - y[0]) < (y[1] - y[0]) * (x[2] - x[0]);
  // For each side: how far out the margin puts it, how far it moves with each row, and whether it
  // is where a row's span starts.
  Corners slacks{};
  Corners slopes{};
  std::array<Mask, 3> starts{};
  for (size_t i = 0; i < 3; ++i) {
    const Floats across = x[(i + 1) % 3] - x[i];
    const Floats up = y[(i + 1) % 3] - y[i];
    const Floats per_rise = 1 / Most(Magnitude(up), Floats{} + 1e-9F);
    const Floats slack = (margin * (Magnitude(across) + Magnitude(up)) + 1e-4F) * per_rise;
    starts.at(i) = (up < 0) != clockwise;
    slopes[i] = (up < 0 ? -across : across) * per_rise;
    slacks[i] = starts.at(i) ? -slack : slack;
  }
  const Floats left = Least(x) - margin;
  const Floats right = Most(x) + margin;
  for (Floats row = first_row; AnyLane(open &= ~covers & (row <= last_row)); row += 1) {
    Floats start = left;
    Floats end = right;
    for (size_t i = 0; i < 3; ++i) {
      const Floats crossing = x[i] + (slacks[i] + slopes[i] * (row - y[i]));
      start = starts.at(i) ? Most(start, crossing) : start;
      end = starts.at(i) ? end : Least(end, crossing);
    }
    covers |= open && start <= end && Nearest(start) != Nearest(end);
  }
  return covers;
}

Mask Culled(const TriangleFilter& filter, const uint32_t* indices, size_t count) {
  Corners x{};
  Corners y{};
  Corners inverse_w{};
  for (size_t i = 0; i < 3; ++i) {
    const auto at = [&](size_t lane) {
      return filter.positions[indices[3 * std::min(lane, count - 1) + i]];
    };
    const std::array<glm::vec3, kLanes> points = {at(0), at(1), at(2), at(3)};
    const auto along = [&](int axis) {
      return Floats{points[0][axis], points[1][axis], points[2][axis], points[3][axis]};
    };
    const Corners place = {along(0), along(1), along(2)};
    const auto dot = [&](const glm::vec4& row) {
      return row.x * place[0] + row.y * place[1] + row.z * place[2] + row.w;
    };
    inverse_w[i] = 1 / dot(filter.rows[3]);
    x[i] = dot(filter.rows[0]) * inverse_w[i];
    y[i] = dot(filter.rows[1]) * inverse_w[i];
  }
  const Floats margin = kSnap + filter.rounding * Most(inverse_w);
  const Floats left = Least(x) - margin;
  const Floats right = Most(x) + margin;
  const Floats bottom = Least(y) - margin;
  const Floats top = Most(y) + margin;
  const glm::vec2 band = kGuardBand * filter.size;
  const Mask certain =
      Least(inverse_w) > 0 && left > -band.x && right < band.x && bottom > -band.y && top < band.y;
  const Floats area = (x[1] - x[0]) * (y[2] - y[0]) - (y[1] - y[0]) * (x[2] - x[0]);
  const Mask unseen = area * filter.facing < -4 * margin * (right - left + top - bottom) ||
                      right < 0 || top < 0 || left > filter.size.x || bottom > filter.size.y;
  const Mask open = certain && !unseen;
  if (!filter.at_middles || !AnyLane(open)) return certain && unseen;
  // A tall one has fewer columns than rows.
  const Mask tall = top - bottom > right - left;
  for (size_t i = 0; i < 3; ++i) {
    const Floats across = tall ? y[i] : x[i];
    y[i] = tall ? x[i] : y[i];
    x[i] = across;
  }
  return certain && (unseen || !CoversAMiddle(x, y, margin, open));
}

}  // namespace

TriangleFilter::TriangleFilter(const CullView& view, const glm::dmat4& pixels_from_eye,
                               const glm::dmat4& eye_from_item, const assets::Geometry& geometry,
                               float facing)
    : positions(geometry.positions.data()),
      size(view.size.width, view.size.height),
      facing(facing),
      at_middles(!view.supersampled),
      rows(glm::transpose(pixels_from_eye * eye_from_item)) {
  // Of the largest number that goes into a corner's place.
  constexpr double kRounding = 1e-6;
  const glm::dvec3 reach = glm::max(glm::abs(geometry.bounds.min), glm::abs(geometry.bounds.max));
  double largest = glm::length(glm::dvec3(eye_from_item[3]));
  for (int i = 0; i < 3; ++i) largest += reach[i] * glm::length(eye_from_item[i]);
  const glm::dmat4 camera = glm::transpose(pixels_from_eye);
  const auto gain = [&](int row) { return glm::length(glm::dvec3(camera[row])); };
  rounding = static_cast<float>(
      kRounding * largest *
      (std::max(gain(0), gain(1)) + kGuardBand * std::max(size.x, size.y) * gain(3)));
}

uint32_t* TriangleFilter::Apply(std::span<const uint32_t> indices, uint32_t* kept) const {
  for (size_t first = 0; first < indices.size(); first += 3 * kLanes) {
    const size_t count = std::min(kLanes, (indices.size() - first) / 3);
    const Mask culled = Culled(*this, &indices[first], count);
    for (size_t lane = 0; lane < count; ++lane) {
      for (size_t corner = 0; corner < 3; ++corner)
        kept[corner] = indices[first + 3 * lane + corner];
      kept += culled[lane] != 0 ? 0 : 3;
    }
  }
  return kept;
}

}  // namespace scenecast::batch
