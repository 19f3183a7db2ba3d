// The triangles of a solid's shapes, before any is cut.
#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include "server/convert/job.h"

namespace scenecast::convert {

struct FaceCorner {
  glm::dvec3 position{0};
  glm::dvec3 normal{0};
  glm::dvec2 uv{0};
  // sRGB.
  glm::vec4 color{1};
};

// Counter-clockwise from outside.
using Face = std::array<FaceCorner, 3>;

// Those of all the shapes of one solid, within max_solid_triangles.
class FaceList {
 public:
  explicit FaceList(const Limits& limits) : limits_(limits) {}

  // It leaves out one that has two corners in one place.
  void Add(const Face& face) {
    for (int i = 0; i < 3; ++i) {
      if (face[i].position == face[(i + 1) % 3].position) return;
    }
    RequireRoomFor(1);
    faces_.push_back(face);
  }
  void AddQuad(const FaceCorner& a, const FaceCorner& b, const FaceCorner& c, const FaceCorner& d) {
    Add({a, b, c});
    Add({a, c, d});
  }
  void RequireRoomFor(size_t more) const {
    RequireWithin(limits_, &Limits::max_solid_triangles, faces_.size() + more,
                  "or more triangles in its shapes");
  }

  size_t size() const { return faces_.size(); }
  Face& operator[](size_t index) { return faces_[index]; }
  const Face& operator[](size_t index) const { return faces_[index]; }

 private:
  const Limits& limits_;
  std::vector<Face> faces_;
};

// Ends the job. `field` is the whole path, from "solid" on, and the server passes it to the client.
[[noreturn]] inline void RefuseField(const std::string& field, const std::string& problem) {
  throw std::runtime_error(field + " " + problem);
}

}  // namespace scenecast::convert
