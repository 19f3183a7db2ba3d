// Indexed triangles, lines or points, checked and ready to draw.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <glm/vec2.hpp>

#include "server/assets/bounds.h"
#include "server/base/limits/memory_budget.h"

namespace scenecast::assets {

// Each is how many corners one has.
enum class Topology { kPoints = 1, kLines = 2, kTriangles = 3 };

// As Triangles in mesh.proto gives them.
struct VertexFinish {
  // Linear.
  glm::vec3 emissive{0};
  float roughness = 1;
  float specular = 1;
  float thickness = 1;
  float grain = 0;
  float relief = 0;
  float wind = 0;
  float sky = 1;
  uint32_t layer = 0;
};

struct Influence {
  uint32_t joint = 0;
  float weight = 0;
};
inline constexpr uint32_t kMostInfluences = 8;

// What a weight of 1 adds.
struct MorphTarget {
  std::string name;
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;
  std::vector<glm::vec3> tangents{};
  // Of `positions`.
  Bounds reach;
};

// Front faces wind counter-clockwise. An attribute is empty or covers every vertex.
struct Geometry {
  static constexpr size_t kVerticesInAPage = 256;

  std::vector<glm::vec3> positions;
  // Of unit length, and never empty once finished.
  std::vector<glm::vec3> normals;
  // As in glTF: cross(normal, xyz) * w points up the texture. Never empty once finished.
  std::vector<glm::vec4> tangents;
  // (0, 0) is a texture's top left corner.
  std::vector<glm::vec2> uvs;
  std::vector<glm::vec2> uvs2;
  // The third set and the fourth. A geometry that has these has no finishes.
  std::vector<glm::vec4> more_uvs;
  // Linear, with straight alpha.
  std::vector<glm::vec4> colors;
  std::vector<VertexFinish> finishes;
  // The same number for each vertex. Once finished, a vertex's weights add up to 1.
  std::vector<Influence> influences;
  std::vector<MorphTarget> morph_targets;
  std::vector<uint32_t> indices;
  Topology topology = Topology::kTriangles;
  // Of lines and points, in pixels. 0 takes the default.
  float width = 0;
  // In metres. If it is above 0, they have this width wherever that is the wider.
  float world_width = 0;
  // It is lines, and each vertex's tangent is the direction of the line that goes on from there.
  bool mitred = false;
  MemoryBudget::Lease lease;

  // Finish sets these.
  Bounds bounds;
  // Of the vertices that each joint moves, up to the highest that moves any.
  std::vector<Bounds> joint_bounds;
  // Some vertex has an alpha below 1.
  bool translucent = false;
  bool sways = false;
  // Its tangents came with it, and so fit its normal map whatever coordinates that takes.
  bool own_tangents = false;
  // It is lines or points that came with no normals.
  bool unlit = false;
  // Each face has another back to back with it, so only its front is drawn, whatever its material.
  bool backed = false;

  // Rewritten sets these. The versions of a mesh that is rewritten have one family, and a page of
  // vertices is the same in two of them if its stamp is.
  std::shared_ptr<const void> family;
  std::vector<uint64_t> stamps;

  size_t influences_each() const { return influences.size() / positions.size(); }
  bool strokes() const { return topology != Topology::kTriangles; }
  // Of its strokes from side to side, with the longest mitre.
  float reach_in_pixels() const { return width * (mitred ? 4.0F : 1.0F); }
  // As it is drawn, with two for a line or a point.
  size_t triangles() const {
    return indices.size() / static_cast<size_t>(topology) * (strokes() ? 2 : 1);
  }
  bool has_finish_texels() const { return !finishes.empty() || !uvs2.empty() || !more_uvs.empty(); }
  // Once finished, all its targets have tangents or none has.
  size_t texels_of_a_morph() const {
    return morph_targets.empty() || morph_targets[0].tangents.empty() ? 1 : 2;
  }
  bool deforms() const { return !influences.empty() || !morph_targets.empty(); }
  // It needs the shader that can do everything.
  bool rich() const { return strokes() || deforms() || !finishes.empty(); }
};

using GeometryRef = std::shared_ptr<const Geometry>;

// The same for the geometries that can take one another's place on the GPU.
inline std::shared_ptr<const void> FamilyOf(const GeometryRef& geometry) {
  return geometry->family != nullptr ? geometry->family : geometry;
}

// What it takes on the GPU, in texels of 16 bytes. render/filament/heap_layout.cc says what they
// hold.
uint64_t ExtraTexelsOfAVertex(const Geometry& geometry);
uint64_t TexelsOf(const Geometry& geometry);

// What to reserve before building a geometry.
struct GeometrySize {
  uint64_t vertices = 0;
  uint64_t indices = 0;
  bool finishes = false;
  // For each vertex.
  uint64_t influences = 0;
  uint64_t morph_targets = 0;

  uint64_t bytes() const;
};

// Both may add vertices.
struct FinishOptions {
  // Missing normals are those of the faces, which then share no vertices.
  bool flat = false;
  // With this, missing tangents are MikkTSpace's, which normal maps are baked for. It is asked
  // first whether the geometry may gain that many vertices for them. Otherwise they are an average
  // at each vertex.
  std::function<absl::StatusOr<bool>(size_t added)> allow_mikktspace{};
};

// Checks `geometry`, and fills in its bounds and any missing indices, normals and tangents. An
// error names the attribute.
absl::StatusOr<GeometryRef> Finish(Geometry geometry, const FinishOptions& options = {});

// Gives it a new vertex for each of `sources`, which is a copy of that old one. The caller mends
// the indices.
void GatherVertices(Geometry& geometry, std::span<const uint32_t> sources);

// Finishes the next version of `earlier`, which differs only in its positions, normals and colours.
absl::StatusOr<GeometryRef> Rewritten(const Geometry& earlier, Geometry geometry);

}  // namespace scenecast::assets
