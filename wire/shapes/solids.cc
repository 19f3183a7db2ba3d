#include "wire/shapes/solids.h"

#include <numbers>

#include <glm/geometric.hpp>

#include "wire/status/errors.h"

namespace scenecast::wire {
namespace {

constexpr double kPi = std::numbers::pi;

uint32_t SegmentsOf(const v1::Shape& shape) { return shape.has_segments() ? shape.segments() : 32; }

double Or(bool given, double value, double fallback) { return given ? value : fallback; }

glm::dvec3 Or(bool given, const v1::Vec3& value, const glm::dvec3& fallback) {
  return given ? glm::dvec3(value.x(), value.y(), value.z()) : fallback;
}

// The corners go counter-clockwise from the texture's bottom left.
void AddQuad(const std::array<glm::dvec3, 4>& corners, Solid& solid) {
  const glm::dvec3 across = glm::cross(corners[2] - corners[0], corners[3] - corners[1]);
  const glm::dvec3 normal = glm::length(across) > 0 ? glm::normalize(across) : glm::dvec3(0, 0, 1);
  const auto first = static_cast<uint32_t>(solid.vertices.size());
  solid.vertices.insert(solid.vertices.end(), {{corners[3], normal, {0, 0}},
                                               {corners[0], normal, {0, 1}},
                                               {corners[1], normal, {1, 1}},
                                               {corners[2], normal, {1, 0}}});
  for (const uint32_t corner : {0, 1, 2, 0, 2, 3}) solid.indices.push_back(first + corner);
}

uint64_t SquaresOf(const v1::Plane& plane) { return std::clamp(plane.segments(), 1U, 512U); }

Solid PlaneOf(const v1::Plane& plane) {
  const glm::dvec2 size =
      plane.has_size() ? glm::dvec2(plane.size().x(), plane.size().y()) : glm::dvec2(1);
  const auto row = static_cast<uint32_t>(SquaresOf(plane) + 1);
  Solid solid;
  for (uint32_t i = 0; i < row * row; ++i) {
    const glm::dvec2 uv = glm::dvec2(i % row, i / row) / (row - 1.0);
    solid.vertices.push_back({{(uv.x - 0.5) * size.x, 0, (uv.y - 0.5) * size.y}, {0, 1, 0}, uv});
    if (i % row == 0 || i < row) continue;
    for (const uint32_t back : {1U, 0U, row, 1U, row, row + 1}) solid.indices.push_back(i - back);
  }
  return solid;
}

// A side of a box of this size.
void AddSide(const glm::dvec3& size, const glm::dvec3& normal, const glm::dvec3& up, Solid& solid) {
  const glm::dvec3 right = glm::cross(up, normal);
  const auto corner = [&](double x, double y) {
    return (normal + right * x + up * y) * size / 2.0;
  };
  AddQuad({corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)}, solid);
}

// A point of an outline. Its first numbers go out from the Y axis, and its second go up.
struct Knot {
  glm::dvec2 place;
  glm::dvec2 normal;
  double v = 0;
};

// Sweeps an outline, given from the top down, around Y. The middle of a texture faces +Z.
void AddLathe(const std::vector<Knot>& outline, uint32_t segments, Solid& solid) {
  for (size_t row = 0; row < outline.size(); ++row) {
    const Knot& knot = outline[row];
    for (uint32_t segment = 0; segment <= segments; ++segment) {
      // The seam's two columns of vertices must be equal to the bit.
      const double angle = 2 * kPi * (segment % segments) / segments;
      const auto swept = [&](const glm::dvec2& p) {
        return glm::dvec3(-std::sin(angle) * p.x, p.y, -std::cos(angle) * p.x);
      };
      const auto top = static_cast<uint32_t>(solid.vertices.size());
      const uint32_t bottom = top + segments + 1;
      solid.vertices.push_back({swept(knot.place),
                                swept(knot.normal),
                                {static_cast<double>(segment) / segments, knot.v}});
      if (row + 1 == outline.size() || segment == segments) continue;
      if (knot.place.x != 0) solid.indices.insert(solid.indices.end(), {top, bottom, top + 1});
      if (outline[row + 1].place.x != 0)
        solid.indices.insert(solid.indices.end(), {top + 1, bottom, bottom + 1});
    }
  }
}

// A disc that faces up or down, and shows a texture flat.
void AddCap(double radius, double y, uint32_t segments, Solid& solid) {
  if (radius == 0) return;
  const glm::dvec2 normal(0, glm::sign(y));
  const size_t first = solid.vertices.size();
  AddLathe({{{y > 0 ? 0 : radius, y}, normal}, {{y > 0 ? radius : 0, y}, normal}}, segments, solid);
  for (size_t i = first; i < solid.vertices.size(); ++i) {
    const glm::dvec3& position = solid.vertices[i].position;
    solid.vertices[i].uv = 0.5 + glm::dvec2(position.x, position.z * normal.y) / (2 * radius);
  }
}

void AddCone(double bottom, double top, double height, uint32_t segments, Solid& solid) {
  const glm::dvec2 normal = glm::normalize(glm::dvec2(height, bottom - top));
  AddLathe({{{top, height / 2}, normal, 0}, {{bottom, -height / 2}, normal, 1}}, segments, solid);
  AddCap(top, height / 2, segments, solid);
  AddCap(bottom, -height / 2, segments, solid);
}

// With no length it is a sphere.
void AddCapsule(double radius, double length, uint32_t segments, Solid& solid) {
  const uint32_t quarter = (segments + 3) / 4;
  std::vector<Knot> outline;
  const auto add = [&](uint32_t ring, double drop) {
    const double polar = kPi * ring / (2 * quarter);
    const glm::dvec2 normal(ring == 2 * quarter ? 0 : std::sin(polar), std::cos(polar));
    outline.push_back({normal * radius + glm::dvec2(0, length / 2 - drop), normal,
                       (polar * radius + drop) / (kPi * radius + length)});
  };
  for (uint32_t ring = 0; ring <= quarter; ++ring) add(ring, 0);
  for (uint32_t ring = quarter + (length > 0 ? 0 : 1); ring <= 2 * quarter; ++ring)
    add(ring, length);
  AddLathe(outline, segments, solid);
}

void AddTorus(double radius, double tube, uint32_t segments, Solid& solid) {
  const uint32_t rings = 4 * ((segments + 7) / 8);
  std::vector<Knot> outline;
  for (uint32_t ring = 0; ring <= rings; ++ring) {
    const double angle = 2 * kPi * (ring % rings) / rings;
    const glm::dvec2 normal(-std::cos(angle), std::sin(angle));
    outline.push_back(
        {normal * tube + glm::dvec2(radius, 0), normal, static_cast<double>(ring) / rings});
  }
  AddLathe(outline, segments, solid);
}

}  // namespace

uint64_t MostTrianglesOf(const v1::Shape& shape) {
  if (shape.has_plane()) return 2 * SquaresOf(shape.plane()) * SquaresOf(shape.plane());
  if (shape.has_box() || shape.has_quad()) return 12;
  const uint64_t segments = SegmentsOf(shape);
  return segments * (shape.has_cylinder() || shape.has_cone() ? 4 : segments + 8);
}

absl::StatusOr<Solid> SolidOf(const v1::Shape& shape) {
  const uint32_t segments = SegmentsOf(shape);
  if (segments < 3 || segments > 256) {
    return FieldError(v1::REASON_OUT_OF_RANGE, "segments",
                      fmt::format("is {}; it must be at least 3 and at most 256", segments));
  }
  const auto radius = [](const auto& round) { return Or(round.has_radius(), round.radius(), 0.5); };
  const auto height = [](const auto& tall) { return Or(tall.has_height(), tall.height(), 1); };
  Solid solid;
  switch (shape.kind_case()) {
    case v1::Shape::kBox: {
      const glm::dvec3 size = Or(shape.box().has_size(), shape.box().size(), glm::dvec3(1));
      for (const double side : {1, -1}) {
        AddSide(size, {side, 0, 0}, {0, 1, 0}, solid);
        AddSide(size, {0, side, 0}, {0, 0, -side}, solid);
        AddSide(size, {0, 0, side}, {0, 1, 0}, solid);
      }
      return solid;
    }
    case v1::Shape::kPlane:
      return PlaneOf(shape.plane());
    case v1::Shape::kQuad: {
      const v1::Quad& quad = shape.quad();
      AddQuad(
          {Or(quad.has_a(), quad.a(), {-0.5, -0.5, 0}), Or(quad.has_b(), quad.b(), {0.5, -0.5, 0}),
           Or(quad.has_c(), quad.c(), {0.5, 0.5, 0}), Or(quad.has_d(), quad.d(), {-0.5, 0.5, 0})},
          solid);
      return solid;
    }
    case v1::Shape::kSphere:
      AddCapsule(radius(shape.sphere()), 0, segments, solid);
      return solid;
    case v1::Shape::kCapsule:
      AddCapsule(radius(shape.capsule()),
                 Or(shape.capsule().has_length(), shape.capsule().length(), 1), segments, solid);
      return solid;
    case v1::Shape::kCylinder:
      AddCone(radius(shape.cylinder()), radius(shape.cylinder()), height(shape.cylinder()),
              segments, solid);
      return solid;
    case v1::Shape::kCone:
      AddCone(radius(shape.cone()), shape.cone().top_radius(), height(shape.cone()), segments,
              solid);
      return solid;
    case v1::Shape::kTorus:
      AddTorus(radius(shape.torus()),
               Or(shape.torus().has_tube_radius(), shape.torus().tube_radius(), 0.15), segments,
               solid);
      return solid;
    case v1::Shape::KIND_NOT_SET:
      break;
  }
  return FieldError(
      v1::REASON_INVALID_VALUE, "kind",
      "is missing; give one of box, sphere, plane, cylinder, cone, capsule, torus and quad");
}

}  // namespace scenecast::wire
