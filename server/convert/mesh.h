// Triangles, lines or points with one material, on their way from a foreign file to glTF.
#pragma once

#include <array>
#include <vector>

#include <glm/glm.hpp>

namespace scenecast::convert {

// An attribute is empty or covers every vertex. All are as glTF has them.
struct Mesh {
  struct MorphTarget {
    std::vector<glm::vec3> positions;
    std::vector<glm::vec3> normals;
  };

  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;
  std::array<std::vector<glm::vec2>, 4> uvs;
  std::vector<glm::vec4> colors;
  std::array<std::vector<glm::u16vec4>, 2> joints;
  std::array<std::vector<glm::vec4>, 2> weights;
  std::vector<MorphTarget> morph_targets;
  // Empty if each vertex is used once, in order.
  std::vector<uint32_t> indices;
  // Of one triangle, line or point.
  size_t corners = 3;
  size_t material = 0;
};

// Gives each corner a vertex of its own.
void Unweld(Mesh& mesh);
// Joins the vertices that are alike in all that they have.
void Weld(Mesh& mesh);

// For triangles that have none. They are smooth except where faces meet at a sharp angle.
void AddCreasedNormals(Mesh& mesh);

// Moves its positions and normals. Its faces keep their outsides.
void Transform(Mesh& mesh, const glm::dmat4& transform);

}  // namespace scenecast::convert
