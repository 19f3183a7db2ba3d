#include "server/assets/geometry/backed_faces.h"

#include <map>
#include <numeric>
#include <set>

#include <glm/gtc/type_ptr.hpp>
#include <meshoptimizer.h>

#include "server/base/call/call_scope.h"
#include "wire/status/status_macros.h"

namespace scenecast::assets {
namespace {

// The triangles of all the primitives, joined where their corners are in one place.
class FaceGraph {
 public:
  explicit FaceGraph(std::span<const Primitive> primitives) {
    for (const Primitive& primitive : primitives) {
      const Geometry& geometry = *primitive.geometry;
      if (geometry.strokes()) continue;
      const glm::dvec3 shift =
          primitive.part_from_primitive[3] - primitives[0].part_from_primitive[3];
      for (const uint32_t index : geometry.indices) places_.push_back(positions_.size() + index);
      for (const glm::vec3& position : geometry.positions)
        positions_.emplace_back(glm::dvec3(position) + shift);
    }
    if (places_.empty()) return;
    std::vector<uint32_t> welded(positions_.size());
    const size_t count = meshopt_generateVertexRemap(
        welded.data(), nullptr, welded.size(), positions_.data(), welded.size(), sizeof(glm::vec3));
    meshopt_remapVertexBuffer(positions_.data(), positions_.data(), welded.size(),
                              sizeof(glm::vec3), welded.data());
    starts_.assign(count + 1, 0);
    for (uint32_t& place : places_) ++starts_[place = welded[place]];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    corners_.resize(places_.size());
    for (size_t corner = places_.size(); corner-- > 0;)
      corners_[--starts_[places_[corner]]] = corner;
    normals_.reserve(places_.size() / 3);
    // A face with no area gets NaN, which no comparison below passes.
    for (size_t corner = 0; corner < places_.size(); corner += 3)
      normals_.emplace_back(glm::normalize(glm::cross(Edge(corner, 1), Edge(corner, 2))));
  }

  // The two sides may be cut into triangles differently, so this looks at each corner by itself.
  bool IsBacked(size_t face) const {
    return IsCovered(3 * face) && IsCovered(3 * face + 1) && IsCovered(3 * face + 2);
  }

  const glm::vec3& NormalOf(size_t face) const { return normals_[face]; }

 private:
  glm::dvec3 Edge(size_t corner, size_t ahead) const {
    return glm::dvec3(positions_[places_[corner - corner % 3 + (corner + ahead) % 3]]) -
           glm::dvec3(positions_[places_[corner]]);
  }

  // By a face that points the other way. One that only lies beside it is a fault of winding.
  bool IsCovered(size_t corner) const {
    constexpr uint32_t kMostFaces = 512;
    const uint32_t place = places_[corner];
    for (uint32_t i = starts_[place]; i < std::min(starts_[place + 1], starts_[place] + kMostFaces);
         ++i) {
      const uint32_t other = corners_[i];
      const glm::vec3& normal = normals_[other / 3];
      if (!(glm::dot(normal, normals_[corner / 3]) < -0.95F)) continue;
      const glm::dvec3 middle =
          glm::normalize(glm::normalize(Edge(corner, 1)) + glm::normalize(Edge(corner, 2)));
      const auto turn = [&](size_t edge) {
        return glm::dot(glm::cross(glm::normalize(Edge(other, edge)), middle), glm::dvec3(normal));
      };
      if (turn(1) > -1e-6 && turn(2) < 1e-6) return true;
    }
    return false;
  }

  std::vector<glm::vec3> positions_;
  // Of each corner.
  std::vector<uint32_t> places_;
  // The corners in the order of their places, and where those of each place start.
  std::vector<uint32_t> corners_;
  std::vector<uint32_t> starts_;
  std::vector<glm::vec3> normals_;
};

// `first` is the number in the graph of the geometry's first face.
absl::StatusOr<GeometryRef> FacesOf(const Geometry& whole, const FaceGraph& graph, size_t first,
                                    const std::vector<bool>& backed, bool wanted,
                                    MemoryBudget& memory) {
  Geometry some = whole;
  some.backed = wanted;
  some.indices.clear();
  some.bounds = {};
  // A vertex may be needed as it is, and with its normal reversed.
  std::vector<uint32_t> numbers(2 * whole.positions.size(), UINT32_MAX);
  std::vector<uint32_t> sources;
  for (size_t corner = 0; corner < whole.indices.size(); ++corner) {
    if (backed[corner / 3] != wanted) continue;
    const uint32_t index = whole.indices[corner];
    // Exporters give the back the normals of the front.
    const bool reversed =
        wanted && glm::dot(whole.normals[index], graph.NormalOf(first + corner / 3)) < 0;
    uint32_t& number = numbers[2 * size_t{index} + (reversed ? 1 : 0)];
    if (number == UINT32_MAX) {
      number = sources.size();
      sources.push_back(index);
      some.bounds.Add(whole.positions[index]);
    }
    some.indices.push_back(number);
  }
  const GeometrySize size{sources.size(), some.indices.size(), false, whole.influences_each(),
                          whole.morph_targets.size()};
  ASSIGN_OR_RETURN(some.lease, memory.Reserve(size.bytes()));
  GatherVertices(some, sources);
  for (size_t i = 1; i < numbers.size(); i += 2) {
    if (numbers[i] == UINT32_MAX) continue;
    some.normals[numbers[i]] *= -1;
    some.tangents[numbers[i]].w *= -1;
  }
  some.indices.shrink_to_fit();
  return std::make_shared<const Geometry>(std::move(some));
}

}  // namespace

absl::Status SplitBackedFaces(std::vector<Primitive>& primitives, MemoryBudget& memory) {
  const auto is_double_sided = [](const Primitive& primitive) {
    return primitive.surface->double_sided && !primitive.geometry->strokes();
  };
  if (std::ranges::none_of(primitives, is_double_sided)) return absl::OkStatus();
  const FaceGraph graph(primitives);
  std::vector<Primitive> split;
  size_t first = 0;
  for (const Primitive& primitive : primitives) {
    const Geometry& geometry = *primitive.geometry;
    std::vector<bool> backed(geometry.strokes() ? 0 : geometry.triangles());
    for (size_t face = 0; is_double_sided(primitive) && face < backed.size(); ++face) {
      if (face % 4096 == 0) RETURN_IF_ERROR(CheckCancelled());
      backed[face] = graph.IsBacked(first + face);
    }
    const size_t count = std::count(backed.begin(), backed.end(), true);
    if (count == 0) split.push_back(primitive);
    for (const bool wanted : {false, true}) {
      if (count == 0 || (!wanted && count == backed.size())) continue;
      ASSIGN_OR_RETURN(split.emplace_back(primitive).geometry,
                       FacesOf(geometry, graph, first, backed, wanted, memory));
    }
    first += backed.size();
  }
  primitives = std::move(split);
  return absl::OkStatus();
}

absl::Status SplitBackedParts(Model& model, MemoryBudget& memory) {
  // The sides have one parent, one transform and one box.
  std::map<std::pair<size_t, std::vector<double>>, std::vector<size_t>> sheets;
  // Each counts once, so that the work is in proportion to the file.
  std::set<const Geometry*> seen;
  for (size_t i = 0; i < model.primitives.size(); ++i) {
    const Primitive& primitive = model.primitives[i];
    const Geometry& geometry = *primitive.geometry;
    const ModelPart& part = model.parts[primitive.part];
    if (geometry.backed || geometry.deforms() || !part.channels.empty() || part.joint ||
        !seen.insert(&geometry).second)
      continue;
    const glm::dmat4 matrix = part.MatrixAt(part.rest.pose) * primitive.part_from_primitive;
    if (!IsWithinReach(matrix)) continue;
    std::vector<double> place(glm::value_ptr(matrix), glm::value_ptr(matrix) + 16);
    for (const glm::dvec3& corner : {geometry.bounds.min, geometry.bounds.max})
      place.insert(place.end(), {corner.x, corner.y, corner.z});
    sheets[{part.parent, std::move(place)}].push_back(i);
  }
  for (const auto& [key, members] : sheets) {
    if (members.size() < 2) continue;
    std::vector<Primitive> sides;
    for (const size_t i : members) sides.push_back(model.primitives[i]);
    RETURN_IF_ERROR(SplitBackedFaces(sides, memory));
    for (size_t i = 0; i < sides.size(); ++i)
      (i < members.size() ? model.primitives[members[i]] : model.primitives.emplace_back()) =
          sides[i];
  }
  return absl::OkStatus();
}

}  // namespace scenecast::assets
