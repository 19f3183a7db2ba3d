#include "server/convert/solids/shapes.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>
#include <glm/glm.hpp>

#include "server/convert/solids/outline.h"
#include "server/convert/solids/raw_faces.h"
#include "server/convert/solids/sweeps.h"
#include "wire/shapes/solids.h"
#include "wire/shapes/tessellation.h"

namespace scenecast::convert {
namespace {

uint32_t SegmentsOfSolid(const v1::Solid& shape) {
  return shape.has_segments() ? shape.segments() : 32;
}

BevelOptions BevelOf(const v1::Solid& shape) {
  return {.radius = shape.bevel(),
          .segments = shape.has_bevel_segments() ? shape.bevel_segments() : 4,
          .smooth_turn = glm::radians(shape.has_smooth_degrees() ? shape.smooth_degrees() : 30)};
}

// As a merged mesh has it. A Shape has each kind in a field of the same name.
void AddSimpleShape(const v1::Solid& shape, FaceList& faces) {
  const auto* kind = v1::Solid::descriptor()->FindFieldByNumber(shape.shape_case());
  v1::Shape simple;
  simple.set_segments(SegmentsOfSolid(shape));
  v1::Shape::GetReflection()
      ->MutableMessage(&simple, v1::Shape::descriptor()->FindFieldByName(kind->name()))
      ->CopyFrom(v1::Solid::GetReflection()->GetMessage(shape, kind));
  const wire::Solid surface = wire::SolidOf(simple).value();
  const auto corner = [&](size_t index) {
    const wire::Solid::Vertex& vertex = surface.vertices[surface.indices[index]];
    return FaceCorner{vertex.position, vertex.normal, vertex.uv};
  };
  for (size_t i = 0; i < surface.indices.size(); i += 3)
    faces.Add({corner(i), corner(i + 1), corner(i + 2)});
}

bool AddBevelledBox(const v1::Solid& shape, FaceList& faces) {
  const v1::Vec3& given = shape.box().size();
  const glm::dvec3 size =
      shape.box().has_size() ? glm::dvec3(given.x(), given.y(), given.z()) : glm::dvec3(1);
  const glm::dvec2 half = size / 2.0;
  const Ring rectangle = {-half, {half.x, -half.y}, half, {-half.x, half.y}};
  const size_t first = faces.size();
  if (!Extrude({&rectangle, 1}, size.z, BevelOf(shape), faces)) return false;
  for (size_t i = first; i < faces.size(); ++i) {
    const int side = wire::BoxSideOf(faces[i][0].normal + faces[i][1].normal + faces[i][2].normal);
    for (FaceCorner& corner : faces[i]) corner.uv = wire::BoxUv(side, corner.position / size) + 0.5;
  }
  return true;
}

template <typename Round>
bool AddBevelledCone(const v1::Solid& shape, const Round& round, std::optional<double> top,
                     FaceList& faces) {
  const double radius = round.has_radius() ? round.radius() : 0.5;
  const double half = round.has_height() ? round.height() / 2 : 0.5;
  Ring section = {{0, half}, {0, -half}, {radius, -half}};
  if (top != 0) section.emplace_back(top.value_or(radius), half);
  // Its sides are then those of the shape without a bevel.
  return Revolve({&section, 1}, {.start_degrees = 90, .segments = SegmentsOfSolid(shape)},
                 BevelOf(shape), faces);
}

bool AddRevolution(const v1::Solid& shape, const std::string& field, FaceList& faces) {
  const v1::Revolution& revolution = shape.revolve();
  const RevolveOptions options{.degrees = revolution.has_degrees() ? revolution.degrees() : 360,
                               .segments = SegmentsOfSolid(shape)};
  const std::vector<Ring> rings =
      ReadRings(revolution.outline(), revolution.holes(), options.segments, field);
  const Ring& outline = rings[0];
  for (size_t i = 0; i < outline.size(); ++i) {
    const glm::dvec2& point = outline[(i + 1) % outline.size()];
    const bool alone = outline[i].x > 0 && outline[(i + 2) % outline.size()].x > 0;
    if (point.x > 0 || (point.x == 0 && !(alone && options.degrees == 360))) continue;
    RefuseField(FieldOfRing(field, 0),
                fmt::format("has the point ({:.6g}, {:.6g}); {}", point.x, point.y,
                            point.x < 0 ? "x is the distance from the axis, so must not be negative"
                                        : "it may meet the axis only along a side"));
  }
  return Revolve(rings, options, BevelOf(shape), faces);
}

// False if its bevel does not fit.
bool AddFacesOfShape(const v1::Solid& shape, const std::string& field, const Input& input,
                     FaceList& faces) {
  const std::string own = FieldOfShape(shape, field);
  const bool bevelled = shape.bevel() > 0;
  if (shape.has_plane() || shape.has_quad())
    RefuseField(own, "is open, so it has no inside; use a thin box or an extrusion");
  if (shape.has_revolve()) return AddRevolution(shape, own, faces);
  if (shape.has_extrude()) {
    const v1::Extrusion& extrusion = shape.extrude();
    return Extrude(ReadRings(extrusion.outline(), extrusion.holes(), SegmentsOfSolid(shape), own),
                   extrusion.has_depth() ? extrusion.depth() : 1, BevelOf(shape), faces);
  }
  if (bevelled && shape.has_box()) return AddBevelledBox(shape, faces);
  if (bevelled && shape.has_cylinder())
    return AddBevelledCone(shape, shape.cylinder(), std::nullopt, faces);
  if (bevelled && shape.has_cone())
    return AddBevelledCone(shape, shape.cone(), shape.cone().top_radius(), faces);
  if (bevelled) {
    RefuseField(
        field + ".bevel",
        "is set; only a box, a cylinder, a cone, an extrusion or a revolution can have one");
  }
  if (const v1::Torus& torus = shape.torus();
      (torus.has_tube_radius() ? torus.tube_radius() : 0.15) >=
      (torus.has_radius() ? torus.radius() : 0.5))
    RefuseField(own + ".tube_radius", "must be below the radius, or the surface crosses itself");
  if (shape.has_triangles()) {
    AddRawFaces(shape.triangles(), own, faces);
  } else if (shape.has_model()) {
    const std::string_view bytes = input.files.at(field);
    v1::Triangles triangles;
    triangles.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
    if (triangles.positions().empty()) RefuseField(own, "has no triangles, so it has no inside");
    AddRawFaces(triangles, own, faces);
  } else {
    AddSimpleShape(shape, faces);
  }
  return true;
}

void RequireClosed(const Polyhedron& surface, const std::string& field) {
  const auto refuse = [&](const char* problem, uint32_t from, uint32_t to, const char* detail) {
    const glm::dvec3& a = surface.points[from];
    const glm::dvec3& b = surface.points[to];
    RefuseField(
        field,
        fmt::format("{}: the edge from ({:.6g}, {:.6g}, {:.6g}) to ({:.6g}, {:.6g}, {:.6g}) {}",
                    problem, a.x, a.y, a.z, b.x, b.y, b.z, detail));
  };
  const auto each_edge = [&](const auto& visit) {
    for (const Polyhedron::Triangle& triangle : surface.triangles) {
      for (int i = 0; i < 3; ++i) visit(triangle.corners[i], triangle.corners[(i + 1) % 3]);
    }
  };
  absl::flat_hash_set<uint64_t> edges;
  each_edge([&](uint32_t from, uint32_t to) {
    if (!edges.insert(EdgeKey(from, to)).second)
      refuse("is not one closed surface", from, to,
             "has more than two faces, or two that wind in opposite ways");
  });
  each_edge([&](uint32_t from, uint32_t to) {
    if (!edges.contains(EdgeKey(to, from)))
      refuse("is open", from, to, "has a face on only one side");
  });
  double volume = 0;
  for (const Polyhedron::Triangle& triangle : surface.triangles)
    volume += surface.VolumeUnder(triangle, surface.points[0]);
  if (volume == 0) RefuseField(field, "has no volume");
  if (volume < 0) RefuseField(field, "is inside out; its faces must wind counter-clockwise");
}

}  // namespace

std::string FieldOfShape(const v1::Solid& shape, const std::string& field) {
  return field + "." + v1::Solid::descriptor()->FindFieldByNumber(shape.shape_case())->name();
}

Polyhedron AddShape(const v1::Solid& shape, const std::string& field, const Input& input,
                    FaceList& faces) {
  const size_t first = faces.size();
  if (!AddFacesOfShape(shape, field, input, faces)) {
    RefuseField(
        field + ".bevel",
        fmt::format("is {}; it must be at most half the width of the shape's narrowest part",
                    shape.bevel()));
  }
  Polyhedron loose;
  double reach = 0;
  for (auto face = static_cast<uint32_t>(first); face < faces.size(); ++face) {
    const auto next = static_cast<uint32_t>(loose.points.size());
    loose.triangles.push_back({{next, next + 1, next + 2}, face});
    for (const FaceCorner& corner : faces[face])
      reach = std::max(reach, glm::length(loose.points.emplace_back(corner.position)));
  }
  // The two sides of a seam may differ in the last bits of a float, or of a double.
  const bool raw = shape.has_triangles() || shape.has_model();
  Polyhedron surface = Welded(loose, reach * (raw ? 2e-7 : 1e-13));
  RequireClosed(surface, FieldOfShape(shape, field));
  if (shape.has_triangles() && shape.triangles().normals().empty())
    ShadeRawFaces(surface, BevelOf(shape).smooth_turn, faces);
  return surface;
}

}  // namespace scenecast::convert
