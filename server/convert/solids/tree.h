// A solid as a tree of booleans over shapes, which are all in the outermost solid's own space.
#pragma once

#include <glm/mat4x4.hpp>

#include "scenecast/v1/mesh.pb.h"
#include "server/convert/solids/exact_solid.h"
#include "server/convert/solids/faces.h"

namespace scenecast::convert {

struct SolidTree {
  struct Shape {
    // The path of the field that has it.
    std::string field;
    Polyhedron surface;
    glm::dmat4 root_from_shape{1};
    // It is raw vertex data or a model.
    bool raw = false;
    // The number of the face after its last.
    size_t end_of_faces = 0;
    // The attributes of its vertices.
    v1::Shape finish;
    bool box_uvs = false;
  };

  struct Node {
    Boolean operation = Boolean::kUnion;
    // With none, it is a shape.
    std::vector<Node> operands{};
    size_t shape = 0;
  };

  // Those of a shape that is cut away have their normals reversed.
  FaceList faces;
  // In the order in which the solid has them.
  std::vector<Shape> shapes{};
  Node root{};
  glm::dmat4 mesh_from_solid{1};
  // What is nearer together than this is meant to coincide. It is a few steps of a float, at the
  // size of the result.
  double tolerance = 0;
};

// `solid` has passed the rules of its fields. Each of its models is a file of the input, as
// Triangles, under the path of the solid that has it.
SolidTree ReadTree(const v1::Solid& solid, const Input& input);

}  // namespace scenecast::convert
