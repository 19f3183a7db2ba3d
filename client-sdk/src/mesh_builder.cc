#include <scenecast/mesh_builder.h>

#include "conversions.h"
#include "wire/shapes/tessellation.h"
#include "wire/status/status_macros.h"

namespace scenecast {

MeshBuilder& MeshBuilder::SetColor(const Color& color) {
  state_.color = color;
  return *this;
}

MeshBuilder& MeshBuilder::SetEmissive(float intensity, const std::optional<Color>& color) {
  state_.emissive = intensity;
  state_.emissive_color = color;
  return *this;
}

MeshBuilder& MeshBuilder::SetRoughness(float roughness) {
  state_.roughness = roughness;
  return *this;
}

MeshBuilder& MeshBuilder::SetSpecular(float specular) {
  state_.specular = specular;
  return *this;
}

MeshBuilder& MeshBuilder::SetGrain(float grain) {
  state_.grain = grain;
  return *this;
}

MeshBuilder& MeshBuilder::SetRelief(float relief) {
  state_.relief = relief;
  return *this;
}

MeshBuilder& MeshBuilder::SetJoint(uint32_t joint) {
  state_.joint = joint;
  return *this;
}

MeshBuilder& MeshBuilder::SetLayer(uint32_t layer) {
  state_.layer = layer;
  return *this;
}

MeshBuilder& MeshBuilder::SetSegments(uint32_t segments) {
  state_.segments = segments;
  return *this;
}

MeshBuilder& MeshBuilder::UseBoxUvs() {
  merged_.box_uvs = true;
  return *this;
}

MeshBuilder& MeshBuilder::AddBox(const glm::dvec3& center, const glm::dvec3& size,
                                 const glm::dquat& rotation) {
  return Add(Box{size}, center, rotation);
}

MeshBuilder& MeshBuilder::AddSphere(const glm::dvec3& center, double radius) {
  return Add(Sphere{radius}, center, kUpright);
}

MeshBuilder& MeshBuilder::AddCylinder(const glm::dvec3& from, const glm::dvec3& to, double radius) {
  return AddBetween(Cylinder{radius, glm::distance(from, to)}, from, to);
}

MeshBuilder& MeshBuilder::AddCone(const glm::dvec3& base, const glm::dvec3& tip, double radius,
                                  double tip_radius) {
  return AddBetween(Cone{radius, glm::distance(base, tip), tip_radius}, base, tip);
}

MeshBuilder& MeshBuilder::AddCapsule(const glm::dvec3& from, const glm::dvec3& to, double radius) {
  return AddBetween(Capsule{radius, glm::distance(from, to)}, from, to);
}

MeshBuilder& MeshBuilder::AddTorus(const glm::dvec3& center, double radius, double tube_radius,
                                   const glm::dquat& rotation) {
  return Add(Torus{radius, tube_radius}, center, rotation);
}

MeshBuilder& MeshBuilder::AddQuad(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c,
                                  const glm::dvec3& d) {
  return Add(Quad{a, b, c, d}, glm::dvec3(0), kUpright);
}

absl::StatusOr<Triangles> MeshBuilder::Build() const {
  ASSIGN_OR_RETURN(const v1::Triangles triangles, wire::Tessellate(Converted<v1::Merged>(merged_)));
  return Converted<Triangles>(triangles);
}

MeshBuilder& MeshBuilder::Add(const Kind& kind, const glm::dvec3& position,
                              const glm::dquat& rotation) {
  Shape& shape = merged_.shapes.emplace_back(state_);
  shape.kind = kind;
  if (position != glm::dvec3(0)) shape.position = position;
  if (rotation != kUpright) shape.rotation = rotation;
  return *this;
}

MeshBuilder& MeshBuilder::AddBetween(const Kind& kind, const glm::dvec3& from,
                                     const glm::dvec3& to) {
  return Add(kind, (from + to) / 2.0,
             from == to ? kUpright : glm::dquat(glm::dvec3(0, 1, 0), glm::normalize(to - from)));
}

}  // namespace scenecast
