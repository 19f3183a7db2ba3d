#include "server/assets/geometry/simplify.h"

#include <absl/container/flat_hash_map.h>
#include <glm/geometric.hpp>
#include <meshoptimizer.h>

namespace scenecast::assets {
namespace {

// meshoptimizer sees only positions. So the colours of vertices count as straying by this share of
// an edge's length.
constexpr float kColorErrorOverEdge = 0.2F;
// A face this far from a vertex's normal, as a cosine, looks for a better one at the same place.
constexpr float kCreaseCosine = 0.9F;

// The triangles, with vertices joined that differ only in their normals. meshoptimizer would move
// none at a crease, and so none of a mesh with flat faces.
class WeldedMesh {
 public:
  WeldedMesh(const Geometry& geometry, std::span<const uint32_t> corners) : geometry_(geometry) {
    absl::flat_hash_map<uint32_t, uint32_t> by_vertex;
    absl::flat_hash_map<std::array<float, 9>, uint32_t> by_value;
    by_vertex.reserve(corners.size() / 4);
    by_value.reserve(corners.size() / 4);
    indices.reserve(corners.size());
    for (const uint32_t vertex : corners) {
      const auto [known, is_new] = by_vertex.try_emplace(vertex);
      if (is_new) {
        known->second = by_value.try_emplace(ValueOf(vertex), positions.size()).first->second;
        if (known->second == positions.size()) {
          positions.push_back(geometry.positions[vertex]);
          last_.push_back(kNone);
        }
        originals_.push_back({vertex, std::exchange(last_[known->second], originals_.size())});
      }
      indices.push_back(known->second);
    }
  }

  // The geometry's vertex at a welded one whose normal best suits a face.
  uint32_t OriginalOf(uint32_t welded, const glm::vec3& face) const {
    // Any number may meet at one place.
    constexpr int kMostTried = 32;
    uint32_t best = originals_[last_[welded]].vertex;
    float best_cosine = -2;
    uint32_t at = last_[welded];
    for (int tried = 0; at != kNone && tried < kMostTried && best_cosine < kCreaseCosine; ++tried) {
      const uint32_t vertex = originals_[at].vertex;
      if (const float cosine = glm::dot(geometry_.normals[vertex], face); cosine > best_cosine) {
        best = vertex;
        best_cosine = cosine;
      }
      at = originals_[at].before;
    }
    return best;
  }

  std::vector<glm::vec3> positions;
  std::vector<uint32_t> indices;

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  struct Leader {
    uint32_t vertex;
    // The one before it at the same welded vertex.
    uint32_t before;
  };

  std::array<float, 9> ValueOf(uint32_t vertex) const {
    const glm::vec3& place = geometry_.positions[vertex];
    const glm::vec2 uv = geometry_.uvs.empty() ? glm::vec2(0) : geometry_.uvs[vertex];
    const glm::vec4 color = geometry_.colors.empty() ? glm::vec4(0) : geometry_.colors[vertex];
    return {place.x, place.y, place.z, uv.x, uv.y, color.r, color.g, color.b, color.a};
  }

  const Geometry& geometry_;
  std::vector<Leader> originals_;
  // For each welded vertex, a place in those.
  std::vector<uint32_t> last_;
};

}  // namespace

Simplified Simplify(const Geometry& geometry, std::span<const uint32_t> indices, float share,
                    bool lock_border) {
  const WeldedMesh mesh(geometry, indices);
  const float* positions = &mesh.positions[0].x;
  Simplified result{std::vector<uint32_t>(indices.size())};
  const size_t triangles = indices.size() / 3;
  result.indices.resize(meshopt_simplify(
      result.indices.data(), mesh.indices.data(), indices.size(), positions, mesh.positions.size(),
      sizeof(glm::vec3), 3 * static_cast<size_t>(share * static_cast<float>(triangles)),
      /*target_error=*/1, lock_border ? meshopt_SimplifyLockBorder : 0, &result.error));
  result.error *= meshopt_simplifyScale(positions, mesh.positions.size(), sizeof(glm::vec3));
  meshopt_optimizeVertexCache(result.indices.data(), result.indices.data(), result.indices.size(),
                              mesh.positions.size());

  double edges = 0;
  for (size_t first = 0; first < result.indices.size(); first += 3) {
    const std::span corners(&result.indices[first], 3);
    const glm::vec3 along = mesh.positions[corners[1]] - mesh.positions[corners[0]];
    const glm::vec3 across = mesh.positions[corners[2]] - mesh.positions[corners[0]];
    const glm::vec3 face = glm::normalize(glm::cross(along, across));
    for (uint32_t& corner : corners) corner = mesh.OriginalOf(corner, face);
    edges += 1.5 * (glm::length(along) + glm::length(across));
  }
  if (!geometry.colors.empty() && !result.indices.empty()) {
    const auto edge = static_cast<float>(edges / static_cast<double>(result.indices.size()));
    result.error = std::max(result.error, kColorErrorOverEdge * edge);
  }
  return result;
}

}  // namespace scenecast::assets
