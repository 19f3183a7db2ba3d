// Merges simple solids into one mesh.
#pragma once

#include <absl/status/statusor.h>
#include <scenecast/types.h>

namespace scenecast {

// Sizes are whole widths, in metres. Round shapes stand around the Y axis before they are rotated.
class MeshBuilder {
 public:
  static constexpr glm::dquat kUpright{1, 0, 0, 0};

  // Each of these holds for the shapes that are added after it. Shape says what it means.
  MeshBuilder& SetColor(const Color& color);
  MeshBuilder& SetEmissive(float intensity, const std::optional<Color>& color = {});
  MeshBuilder& SetRoughness(float roughness);
  MeshBuilder& SetSpecular(float specular);
  MeshBuilder& SetGrain(float grain);
  MeshBuilder& SetRelief(float relief);
  MeshBuilder& SetJoint(uint32_t joint);
  MeshBuilder& SetLayer(uint32_t layer);
  MeshBuilder& SetSegments(uint32_t segments);

  // For all the shapes: texture coordinates in metres, as in Merged.
  MeshBuilder& UseBoxUvs();

  MeshBuilder& AddBox(const glm::dvec3& center, const glm::dvec3& size,
                      const glm::dquat& rotation = kUpright);
  MeshBuilder& AddSphere(const glm::dvec3& center, double radius);
  // These three run from one point to the other. A capsule's are the centres of its ends.
  MeshBuilder& AddCylinder(const glm::dvec3& from, const glm::dvec3& to, double radius);
  MeshBuilder& AddCone(const glm::dvec3& base, const glm::dvec3& tip, double radius,
                       double tip_radius = 0);
  MeshBuilder& AddCapsule(const glm::dvec3& from, const glm::dvec3& to, double radius);
  MeshBuilder& AddTorus(const glm::dvec3& center, double radius, double tube_radius,
                        const glm::dquat& rotation = kUpright);
  // Counter-clockwise from a texture's bottom left.
  MeshBuilder& AddQuad(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c,
                       const glm::dvec3& d);

  // Either is a Mesh's shape, and they draw the same. The first leaves the work to the server, and
  // is far smaller to send. The second is for changing the vertices.
  const Merged& merged() const { return merged_; }
  absl::StatusOr<Triangles> Build() const;

 private:
  using Kind = decltype(Shape::kind);

  MeshBuilder& Add(const Kind& kind, const glm::dvec3& position, const glm::dquat& rotation);
  MeshBuilder& AddBetween(const Kind& kind, const glm::dvec3& from, const glm::dvec3& to);

  Shape state_;
  Merged merged_;
};

}  // namespace scenecast
