#include "server/batch/occlusion_buffer.h"

#include <algorithm>

namespace scenecast::batch {
namespace {

// OpenGL may move a corner by a sixteenth of a pixel.
constexpr double kSnapping = 1.0 / 16;
// What is hidden lies at least this much farther, so that ties stay the device's to decide.
constexpr float kDepthMargin = 1.0001F;
// In the samples of one buffer.
constexpr int64_t kMostWork = 64;
// Polygons are clipped this many pictures from the middle.
constexpr double kGuardBand = 4;

float SpacingFor(const CullView& view) { return std::clamp(4 * view.error, 1.0F, 3.0F); }

glm::dvec3 Projected(const glm::dvec4& corner) { return glm::dvec3(corner) / corner.w; }

// Twice the area, and below 0 if the corners go clockwise.
double AreaOf(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

glm::dvec3 PlaneThrough(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
  const glm::dvec3 normal = glm::cross(b - a, c - a);
  const glm::dvec2 slope = -glm::dvec2(normal) / normal.z;
  return {slope, a.z - glm::dot(slope, glm::dvec2(a))};
}

// A smaller one covers too little to matter, and its slopes are mostly rounding.
bool Faces(double area, int facing) { return facing == 0 ? std::abs(area) > 1 : area * facing > 1; }

}  // namespace

OcclusionBuffer::OcclusionBuffer(const CullView& view)
    : spacing_(SpacingFor(view)),
      size_(glm::ceil(glm::vec2(view.size.width, view.size.height) / spacing_)),
      inset_(view.error > 0 ? 0 : kSnapping + (view.supersampled ? 1 : 0)),
      nearness_(static_cast<size_t>(size_.x) * size_.y),
      work_(kMostWork * std::ssize(nearness_)) {
  const scene::Camera& lens = view.viewpoint.lens;
  glm::dmat4 rows = glm::transpose(view.PixelsFromEye());
  // The middle of the first sample is at 0.
  for (int axis = 0; axis < 2; ++axis) rows[axis] = rows[axis] / double{spacing_} - rows[3] / 2.0;
  const glm::dvec4 one(0, 0, 0, 1);
  rows[2] = lens.orthographic_height ? one - rows[2] / lens.far : one;
  nearest_ = lens.orthographic_height ? 1 - lens.near / lens.far : 1 / lens.near;
  rounded_ = samples_from_eye_ = glm::transpose(rows);
}

OcclusionBuffer::Footprint OcclusionBuffer::FootprintOf(const glm::vec3& center,
                                                        const glm::mat3& half_axes,
                                                        float margin) const {
  const glm::vec4 middle = rounded_ * glm::vec4(center, 1);
  const glm::mat3x4 axes = glm::mat3x4(rounded_) * half_axes;
  const float least_w = middle.w - std::abs(axes[0].w) - std::abs(axes[1].w) - std::abs(axes[2].w);
  if (!(least_w > 1e-4F * std::abs(middle.w))) return {{0, 0}, size_, HUGE_VALF};
  glm::vec3 low(HUGE_VALF);
  glm::vec3 high(-HUGE_VALF);
  for (const float x : {-1.0F, 1.0F}) {
    for (const float y : {-1.0F, 1.0F}) {
      for (const float z : {-1.0F, 1.0F}) {
        const glm::vec4 corner = middle + x * axes[0] + y * axes[1] + z * axes[2];
        const glm::vec3 seen = glm::vec3(corner) * (1 / corner.w);
        low = glm::min(low, seen);
        high = glm::max(high, seen);
      }
    }
  }
  if (!std::isfinite(high.x - low.x + high.y - low.y)) return {{0, 0}, size_, HUGE_VALF};
  // Where samples are sparse, a box between two is as hidden as the nearest one says.
  const float reach = margin / spacing_ + (inset_ > 0 ? static_cast<float>(inset_) : 0.5F);
  const auto sample = [&](const glm::vec3& point, float shift) {
    return glm::ivec2(glm::clamp(glm::vec2(point) + shift + 1.0F, glm::vec2(0), glm::vec2(size_)));
  };
  return {sample(low, -reach), sample(high, reach), high.z * kDepthMargin};
}

bool OcclusionBuffer::Hides(const Footprint& footprint) {
  if (work_ <= 0) return false;
  const int width = footprint.high.x - footprint.low.x;
  for (int y = footprint.low.y; y < footprint.high.y; ++y, work_ -= width) {
    const float* row = nearness_.data() + static_cast<size_t>(y) * size_.x + footprint.low.x;
    int open = 0;
    for (int x = 0; x < width; ++x) open += row[x] <= footprint.nearness ? 1 : 0;
    if (open > 0) return false;
  }
  return true;
}

bool OcclusionBuffer::IsInside(const glm::dvec4& corner) const {
  return corner.z < nearest_ * corner.w && std::abs(corner.x) < kGuardBand * size_.x * corner.w &&
         std::abs(corner.y) < kGuardBand * size_.y * corner.w;
}

OcclusionBuffer::Polygon OcclusionBuffer::Clipped(Polygon polygon) const {
  const glm::dvec2 band = kGuardBand * glm::dvec2(size_);
  for (const glm::dvec4& inward : {glm::dvec4(0, 0, -kDepthMargin, nearest_),
                                   {1, 0, 0, band.x},
                                   {-1, 0, 0, band.x},
                                   {0, 1, 0, band.y},
                                   {0, -1, 0, band.y}}) {
    Polygon kept;
    for (size_t i = 0; i < polygon.size && kept.size + 2 <= kept.corners.size(); ++i) {
      const glm::dvec4& from = polygon.corners[i];
      const glm::dvec4& to = polygon.corners[(i + 1) % polygon.size];
      const double start = glm::dot(inward, from);
      const double end = glm::dot(inward, to);
      if (start >= 0) kept.corners[kept.size++] = from;
      if ((start >= 0) != (end >= 0))
        kept.corners[kept.size++] = glm::mix(from, to, start / (start - end));
    }
    polygon = kept;
  }
  return polygon;
}

void OcclusionBuffer::Fill(std::span<const glm::dvec3> corners, const glm::dvec3& plane,
                           const glm::dvec3& other) {
  // Each edge bounds x from the left or the right, by a line in y.
  std::array<std::array<glm::dvec2, 10>, 2> sides{};
  std::array<size_t, 2> counts{};
  double area = 0;
  for (size_t i = 2; i < corners.size(); ++i)
    area += AreaOf(corners[0], corners[i - 1], corners[i]);
  double bottom = HUGE_VAL;
  double top = -HUGE_VAL;
  for (size_t i = 0; i < corners.size(); ++i) {
    const glm::dvec3& from = corners[i];
    const glm::dvec3 edge = corners[(i + 1) % corners.size()] - from;
    bottom = std::min(bottom, from.y + inset_);
    top = std::max(top, from.y - inset_);
    if (std::abs(edge.y) < 1e-6) continue;
    const double slope = edge.x / edge.y;
    const size_t right = edge.y * area > 0 ? 1 : 0;
    sides[right][counts[right]++] = {
        slope, from.x - slope * from.y + (right == 1 ? -inset_ : inset_) * (1 + std::abs(slope))};
  }
  if (counts[0] == 0 || counts[1] == 0) return;
  const auto lowered = [&](const glm::dvec3& p) {
    return glm::dvec3(p.x, p.y, p.z - inset_ * (std::abs(p.x) + std::abs(p.y)));
  };
  const glm::dvec3 a = lowered(plane);
  const glm::dvec3 b = lowered(other);
  const int last = static_cast<int>(std::floor(std::min<double>(top, size_.y - 1)));
  for (int y = static_cast<int>(std::ceil(std::max(bottom, 0.0))); y <= last; ++y) {
    double left = -0.5;
    double right = size_.x - 1;
    for (size_t i = 0; i < counts[0]; ++i) left = std::max(left, sides[0][i].x * y + sides[0][i].y);
    for (size_t i = 0; i < counts[1]; ++i)
      right = std::min(right, sides[1][i].x * y + sides[1][i].y);
    if (!(left < right)) continue;
    const int first = static_cast<int>(left + 1);
    const int count = static_cast<int>(right + 1) - first;
    float* row = nearness_.data() + static_cast<size_t>(y) * size_.x + first;
    const glm::vec2 start(a.x * first + a.y * y + a.z, b.x * first + b.y * y + b.z);
    const glm::vec2 step(a.x, b.x);
    for (int x = 0; x < count; ++x) {
      const float one = start.x + step.x * static_cast<float>(x);
      const float two = start.y + step.y * static_cast<float>(x);
      const float farther = one < two ? one : two;
      row[x] = farther > row[x] ? farther : row[x];
    }
    work_ -= count + 16;
  }
}

void OcclusionBuffer::AddTriangle(const Polygon& triangle, int facing) {
  const bool inside = std::all_of(triangle.corners.begin(), triangle.corners.begin() + 3,
                                  [&](const glm::dvec4& corner) { return IsInside(corner); });
  const Polygon polygon = inside ? triangle : Clipped(triangle);
  std::array<glm::dvec3, 10> seen{};
  size_t widest = 0;
  double area = 0;
  for (size_t i = 0; i < polygon.size; ++i) {
    seen[i] = Projected(polygon.corners[i]);
    const double fan = i < 2 ? 0 : AreaOf(seen[0], seen[i - 1], seen[i]);
    if (std::abs(fan) > std::abs(area)) std::tie(widest, area) = std::pair(i, fan);
  }
  if (!Faces(area, facing)) return;
  const glm::dvec3 plane = PlaneThrough(seen[0], seen[widest - 1], seen[widest]);
  Fill(std::span(seen).first(polygon.size), plane, plane);
}

// As two triangles, it would leave a crack along its diagonal. False if it must be taken so.
bool OcclusionBuffer::AddQuad(const std::array<glm::dvec4, 4>& corners, int facing) {
  if (!std::ranges::all_of(corners, [&](const glm::dvec4& corner) { return IsInside(corner); }))
    return false;
  std::array<glm::dvec3, 4> seen{};
  std::ranges::transform(corners, seen.begin(), Projected);
  const double area = AreaOf(seen[0], seen[1], seen[2]);
  for (size_t i = 1; i < 4; ++i) {
    if (!(AreaOf(seen[i], seen[(i + 1) % 4], seen[(i + 2) % 4]) * area > 0)) return false;
  }
  if (Faces(area, facing) && Faces(AreaOf(seen[2], seen[3], seen[0]), facing))
    Fill(seen, PlaneThrough(seen[0], seen[1], seen[2]), PlaneThrough(seen[2], seen[3], seen[0]));
  return true;
}

void OcclusionBuffer::AddTriangles(const glm::dmat4& eye_from_geometry,
                                   std::span<const glm::vec3> positions,
                                   std::span<const uint32_t> indices, int facing) {
  const glm::dmat4 transform = samples_from_eye_ * eye_from_geometry;
  const auto corner = [&](size_t i) { return transform * glm::dvec4(positions[indices[i]], 1); };
  // Whether the next triangle has an edge of this one, and was added with it.
  const auto joined = [&](size_t first) {
    for (size_t pair = 0; pair < 9 && first + 6 <= indices.size(); ++pair) {
      const auto own = [&](size_t i) { return first + (pair / 3 + i) % 3; };
      const auto next = [&](size_t i) { return first + 3 + (pair + i) % 3; };
      if (indices[own(2)] == indices[next(1)] && indices[own(0)] == indices[next(0)])
        return AddQuad({corner(own(0)), corner(own(1)), corner(own(2)), corner(next(2))}, facing);
    }
    return false;
  };
  for (size_t first = 0; first < indices.size() && work_ > 0; first += 3) {
    if (joined(first)) {
      first += 3;
    } else {
      AddTriangle({{corner(first), corner(first + 1), corner(first + 2)}, 3}, facing);
    }
  }
}

void OcclusionBuffer::AddPoints(const glm::dmat4& eye_from_geometry,
                                std::span<const glm::vec3> positions,
                                std::span<const uint32_t> indices, uint32_t cloud) {
  splats_.resize(nearness_.size());
  const glm::mat4 m = samples_from_eye_ * eye_from_geometry;
  const glm::vec2 size = size_;
  const int stride = size_.x;
  const auto nearest = static_cast<float>(nearest_);
  // The first loop over each block has no branch, so that it is vectorised.
  constexpr size_t kBlock = 256;
  std::array<int, kBlock> samples{};
  std::array<float, kBlock> nearness{};
  for (size_t first = 0; first < positions.size(); first += kBlock) {
    const size_t count = std::min(kBlock, positions.size() - first);
    const glm::vec3* block = &positions[first];
    for (size_t i = 0; i < count; ++i) {
      const auto row = [&](int r) {
        return m[0][r] * block[i].x + m[1][r] * block[i].y + m[2][r] * block[i].z + m[3][r];
      };
      const float inverse = 1 / row(3);
      const float x = row(0) * inverse + 0.5F;
      const float y = row(1) * inverse + 0.5F;
      const float z = row(2) * inverse;
      const bool shows = (x >= 0) & (x < size.x) & (y >= 0) & (y < size.y) & (z < nearest);
      samples[i] = static_cast<int>(shows ? y : 0) * stride + static_cast<int>(shows ? x : 0);
      nearness[i] = shows ? z : 0;
    }
    for (size_t i = 0; i < count; ++i) {
      if (nearness[i] <= nearness_[samples[i]]) continue;
      nearness_[samples[i]] = nearness[i];
      splats_[samples[i]] = {cloud, indices[first + i]};
    }
  }
}

}  // namespace scenecast::batch
