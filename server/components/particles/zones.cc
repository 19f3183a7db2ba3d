#include "server/components/particles/zones.h"

#include <fmt/core.h>

#include "server/components/drawables/mesh_data.h"
#include "server/model/values.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

using Shape = sim::Zone::Shape;
using PiecesRef = std::shared_ptr<const sim::Pieces>;

template <typename Message>
sim::Zone Round(Shape shape, const Message& message, float inner, bool has_height = false,
                float height = 1) {
  return {shape, message.has_radius() ? message.radius() : 1, inner, has_height ? height : 1};
}

// The shapes that both kinds of zone have. Any other gives a point.
template <typename Message>
absl::StatusOr<sim::Zone> CompileSolid(const Message& message) {
  sim::Zone zone;
  const char* hollow = "ring.thickness";
  if (message.has_sphere()) {
    zone = Round(Shape::kSphere, message.sphere(), message.sphere().inner());
    hollow = "sphere.inner";
  } else if (message.has_disc()) {
    zone = Round(Shape::kDisc, message.disc(), message.disc().inner());
    hollow = "disc.inner";
  } else if (message.has_cylinder()) {
    const v1::CylinderZone& cylinder = message.cylinder();
    zone = Round(Shape::kCylinder, cylinder, cylinder.inner(), cylinder.has_height(),
                 cylinder.height());
    hollow = "cylinder.inner";
  } else if (message.has_cone()) {
    zone = Round(Shape::kCone, message.cone(), 0, message.cone().has_height(),
                 message.cone().height());
  } else if (message.has_ring()) {
    zone = Round(Shape::kRing, message.ring(), message.ring().thickness() / 2);
  } else if (message.has_box()) {
    zone.shape = Shape::kBox;
    if (message.box().has_size()) zone.half_size = ToGlm(message.box().size()) / 2.0;
  } else if (message.has_rect()) {
    const glm::dvec2 size =
        message.rect().has_size() ? ToGlm(message.rect().size()) : glm::dvec2(1);
    zone = {.shape = Shape::kRect, .half_size = {size.x / 2, 0, size.y / 2}};
  }
  if (zone.inner <= zone.radius) return zone;
  const float times = message.has_ring() ? 2 : 1;
  return wire::FieldError(v1::REASON_OUT_OF_RANGE, hollow,
                          fmt::format("is {}; for that radius it must be at most {}",
                                      times * zone.inner, times * zone.radius));
}

PiecesRef PiecesOfLines(const v1::EmitZone& message) {
  std::vector<glm::vec3> points;
  if (message.has_line()) points = {ToGlm(message.line().start()), ToGlm(message.line().end())};
  const auto& numbers = message.path().points();
  for (int i = 0; i < numbers.size(); i += 3)
    points.emplace_back(numbers[i], numbers[i + 1], numbers[i + 2]);
  if (message.path().closed() && !points.empty()) points.push_back(points.front());
  auto pieces = std::make_shared<sim::Pieces>();
  for (size_t i = 1; i < points.size(); ++i) pieces->AddLine(points[i - 1], points[i]);
  return pieces;
}

void AddPrimitive(const assets::Primitive& primitive, const glm::dmat4& zone_from_model, bool edges,
                  sim::Pieces& pieces) {
  const glm::dmat4 transform = zone_from_model * primitive.model_from_primitive;
  const bool mirrored = glm::determinant(transform) < 0;
  const assets::Geometry& geometry = *primitive.geometry;
  for (size_t i = 0; i < geometry.indices.size() && !geometry.strokes(); i += 3) {
    std::array<glm::vec3, 3> corners{};
    for (size_t k = 0; k < 3; ++k)
      corners[mirrored ? 2 - k : k] =
          transform * glm::dvec4(geometry.positions[geometry.indices[i + k]], 1);
    if (!edges) {
      pieces.AddTriangle(corners[0], corners[1], corners[2]);
      continue;
    }
    const glm::dvec3 face =
        glm::cross(glm::dvec3(corners[1] - corners[0]), glm::dvec3(corners[2] - corners[0]));
    for (size_t k = 0; k < 3 && glm::length(face) > 0; ++k)
      pieces.AddLine(corners[k], corners[(k + 1) % 3], glm::normalize(face));
  }
}

absl::StatusOr<PiecesRef> PiecesOfMesh(const v1::MeshZone& mesh, bool edges,
                                       assets::AssetCache& cache) {
  struct Leased : sim::Pieces {
    MemoryBudget::Lease lease;
  };
  const auto make = [&]() -> absl::StatusOr<PiecesRef> {
    std::shared_ptr<const assets::Model> model;
    if (mesh.has_model()) {
      ASSIGN_OR_RETURN(const assets::LoadedAsset loaded, cache.LoadModel(mesh.model()));
      model = loaded.model;
    } else {
      ASSIGN_OR_RETURN(model, CompileTriangles(mesh.triangles(), cache));
    }
    auto pieces = std::make_shared<Leased>();
    ASSIGN_OR_RETURN(pieces->lease, cache.memory().Reserve(model->triangles * (edges ? 3 : 1) *
                                                           sim::Pieces::kBytesEach));
    const glm::dmat4 scaling =
        glm::scale(glm::dmat4(1), mesh.has_scale() ? ToGlm(mesh.scale()) : glm::dvec3(1));
    for (const assets::Primitive& primitive : model->primitives) {
      if (model->InScene(model->default_scene, primitive.part))
        AddPrimitive(primitive, scaling, edges, *pieces);
    }
    return pieces;
  };
  return cache.FindOrMake<sim::Pieces>(
      fmt::format("zone {} {}", edges, wire::DigestOf(mesh.SerializeAsString())), make);
}

absl::Status CompileOrder(const v1::EmitZone& message, sim::Launch& launch) {
  if (!message.has_quantity() && !message.has_step_rate()) {
    if (!message.yoyo()) return absl::OkStatus();
    return wire::FieldError(v1::REASON_INVALID_VALUE, "yoyo",
                            "is set; it needs quantity or step_rate");
  }
  const char* field = message.has_quantity() ? "quantity" : "step_rate";
  if (message.has_quantity() && message.has_step_rate()) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "step_rate",
                            "is set with quantity; give only one");
  }
  if (launch.fill != sim::Fill::kEdge ||
      !(message.has_line() || message.has_path() || message.has_ring())) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, field,
                            "is set; only the edge of a line, a path or a ring has an order");
  }
  const double length =
      message.has_ring() ? glm::two_pi<double>() * launch.zone.radius : launch.zone.pieces->total();
  // An open curve has a place at each end, and a closed one does not have its start twice.
  const uint32_t extra = message.has_ring() || message.path().closed() ? 0 : 1;
  launch.places = message.has_quantity()
                      ? message.quantity()
                      : extra + static_cast<uint32_t>(
                                    std::clamp(std::round(length / message.step_rate()), 1.0, 1e9));
  launch.place_step = launch.places > extra ? 1.0 / (launch.places - extra) : 0;
  launch.yoyo = message.yoyo();
  return absl::OkStatus();
}

template <typename Message>
sim::Field FieldAround(sim::Field::Kind kind, const Message& message) {
  return {kind, ToGlm(message.position()), message.has_strength() ? message.strength() : 1};
}

template <typename Message>
sim::DriftingField NoiseOf(sim::Field::Kind kind, const Message& message, float default_speed) {
  return {{kind, glm::vec3(0), message.has_strength() ? message.strength() : 1,
           message.has_scale() ? message.scale() : 1},
          message.has_speed() ? message.speed() : default_speed};
}

}  // namespace

absl::Status CompileEmitZone(const v1::EmitZone& message, assets::AssetCache* cache,
                             sim::Launch& launch) {
  const bool ordered = message.has_quantity() || message.has_step_rate();
  if (message.fill() == v1::FILL_SURFACE) launch.fill = sim::Fill::kSurface;
  if (message.fill() == v1::FILL_EDGE || (message.fill() == v1::FILL_UNSPECIFIED && ordered))
    launch.fill = sim::Fill::kEdge;
  launch.radial = message.radial();
  launch.on_surface = message.has_surface();
  if (launch.on_surface && message.fill() == v1::FILL_EDGE)
    return wire::FieldError(v1::REASON_INVALID_VALUE, "fill", "is edge; a surface has none");
  ASSIGN_OR_RETURN(launch.zone, CompileSolid(message));
  if (message.has_line() || message.has_path()) launch.zone.pieces = PiecesOfLines(message);
  if (message.has_mesh()) {
    absl::StatusOr<PiecesRef> pieces =
        PiecesOfMesh(message.mesh(), launch.fill == sim::Fill::kEdge, *cache);
    if (!pieces.ok()) return wire::InField("mesh", pieces.status());
    launch.zone.pieces = *std::move(pieces);
  }
  if (launch.zone.pieces != nullptr) {
    launch.zone.shape = Shape::kPieces;
    if (launch.zone.pieces->total() == 0) {
      return wire::FieldError(
          v1::REASON_INVALID_VALUE,
          message.has_mesh()   ? "mesh"
          : message.has_line() ? "line"
                               : "path",
          message.has_mesh() ? "has no area" : "has no length; it needs two points that differ");
    }
  }
  return CompileOrder(message, launch);
}

absl::Status CompileDeathZone(const v1::DeathZone& message, sim::Physics& physics) {
  if (message.shape_case() == v1::DeathZone::SHAPE_NOT_SET) {
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, "shape",
        "is missing; give one of sphere, box, disc, cylinder, cone, ring and rect");
  }
  if (message.has_ring() && message.ring().thickness() == 0)
    return wire::FieldError(v1::REASON_INVALID_VALUE, "ring.thickness",
                            "is 0, so nothing is inside it");
  ASSIGN_OR_RETURN(physics.death_zone, CompileSolid(message));
  physics.death_zone_position = ToGlm(message.position());
  physics.dies_inside = message.when() != v1::DEATH_RULE_OUTSIDE;
  return absl::OkStatus();
}

absl::Status AddForce(const v1::Force& force, UpAxis up, sim::Physics& physics) {
  using Kind = sim::Field::Kind;
  sim::Field field;
  switch (force.kind_case()) {
    case v1::Force::kAccel:
      physics.acceleration += glm::vec3(ToGlm(force.accel()));
      break;
    case v1::Force::kDrag:
      physics.kept_speed *= 1 - force.drag();
      break;
    case v1::Force::kWind:
      physics.winds.push_back({ToGlm(force.wind().push()),
                               force.wind().has_gust() ? force.wind().gust() : 0.5F,
                               force.wind().has_speed() ? force.wind().speed() : 0.5F});
      break;
    case v1::Force::kAttract:
      field = FieldAround(Kind::kAttract, force.attract());
      if (force.attract().has_radius()) field.per_metre = 1 / force.attract().radius();
      physics.fields.push_back({field});
      break;
    case v1::Force::kVortex:
      field = FieldAround(Kind::kVortex, force.vortex());
      if (force.vortex().has_radius()) field.per_metre = 1 / force.vortex().radius();
      field.axis =
          force.vortex().has_axis() ? Normalized(ToGlm(force.vortex().axis())) : up.direction();
      physics.fields.push_back({field});
      break;
    case v1::Force::kOrbit:
      field = FieldAround(Kind::kOrbit, force.orbit());
      field.axis =
          force.orbit().has_axis() ? Normalized(ToGlm(force.orbit().axis())) : up.direction();
      physics.fields.push_back({field});
      break;
    case v1::Force::kNoise:
      physics.fields.push_back(NoiseOf(Kind::kCurl, force.noise(), 0.5F));
      break;
    case v1::Force::kTurbulence:
      physics.fields.push_back(NoiseOf(Kind::kTurbulence, force.turbulence(), 4));
      break;
    case v1::Force::KIND_NOT_SET:
      return wire::FieldError(v1::REASON_INVALID_VALUE, "kind",
                              "is missing; give one of accel, drag, wind, attract, vortex, orbit, "
                              "noise and turbulence");
  }
  return absl::OkStatus();
}

}  // namespace scenecast::scene
