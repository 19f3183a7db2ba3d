#include "server/assets/geometry/mikktspace.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "server/base/call/call_scope.h"

namespace scenecast::assets {
namespace mikk {
namespace {

// A corner is a place in the list of indices. It also stands for the edge that leaves it.
constexpr uint32_t kNoCorner = std::numeric_limits<uint32_t>::max();

// MikkTSpace compares every two corners of a group. Larger groups skip that, to bound the time.
constexpr size_t kLargestComparedGroup = 32;

uint32_t NextCorner(uint32_t corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }
uint32_t PreviousCorner(uint32_t corner) { return corner % 3 == 0 ? corner + 2 : corner - 1; }

bool CancelledAt(size_t step) { return step % 4096 == 0 && !CheckCancelled().ok(); }

// The unit vector along `vector` in the plane that `normal` is square to, or zero.
glm::vec3 UnitInPlane(const glm::vec3& vector, const glm::vec3& normal) {
  const glm::vec3 flat = vector - glm::dot(normal, vector) * normal;
  const float length = glm::length(flat);
  return std::isnormal(length) ? flat * (1 / length) : glm::vec3(0);
}

struct Vertices {
  std::span<const glm::vec3> positions;
  std::span<const glm::vec3> normals;
  std::span<const glm::vec2> uvs;

  std::array<float, 8> ValuesOf(size_t i) const {
    return {positions[i].x, positions[i].y, positions[i].z, normals[i].x,
            normals[i].y,   normals[i].z,   uvs[i].x,       uvs[i].y};
  }
};

// A stable radix sort.
void SortByUpperHalf(std::vector<uint64_t>& entries) {
  std::vector<uint64_t> sorted(entries.size());
  for (int shift = 32; shift < 64; shift += 8) {
    std::array<size_t, 256> starts{};
    for (const uint64_t entry : entries) ++starts[entry >> shift & 255];
    size_t total = 0;
    for (size_t& start : starts) total += std::exchange(start, total);
    for (const uint64_t entry : entries) sorted[starts[entry >> shift & 255]++] = entry;
    entries.swap(sorted);
  }
}

// For each vertex, the first that has the same values. It sorts, as a file could be made to collide
// in a hash table. The hash only makes most comparisons quick.
std::vector<uint32_t> FirstEqualVertices(const Vertices& vertices) {
  std::vector<uint64_t> order(vertices.positions.size());
  for (size_t i = 0; i < order.size(); ++i) {
    uint64_t hash = 0;
    // Adding 0 turns -0 into 0.
    for (const float value : vertices.ValuesOf(i))
      hash = (std::rotl(hash, 29) ^ std::bit_cast<uint32_t>(value + 0.0F)) * 0x9E3779B97F4A7C15;
    order[i] = hash >> 32 << 32 | i;
  }
  SortByUpperHalf(order);
  const auto values = [&](uint64_t entry) {
    return vertices.ValuesOf(static_cast<uint32_t>(entry));
  };
  std::vector<uint32_t> firsts(order.size());
  for (auto run = order.begin(), end = run; run != order.end(); run = end) {
    end = std::find_if(run, order.end(), [&](uint64_t entry) { return entry >> 32 != *run >> 32; });
    if (!std::ranges::is_sorted(run, end, {}, values))
      std::ranges::stable_sort(run, end, {}, values);
    for (auto first = run, entry = run; entry != end; ++entry) {
      if (values(*entry) != values(*first)) first = entry;
      firsts[static_cast<uint32_t>(*entry)] = static_cast<uint32_t>(*first);
    }
  }
  return firsts;
}

struct Face {
  // Unit vectors toward the right and the top of the texture.
  glm::vec3 right{0};
  glm::vec3 up{0};
  // The tangents' w. A face that is not mapped takes it from the first group to reach it.
  int8_t sign = 0;
  // Whether the UVs give it those directions. If not, it joins groups but adds nothing to them.
  bool mapped = false;
  // Two of its corners are at one position. It has no neighbours.
  bool degenerate = false;
};

Face FaceOf(const Vertices& vertices, const uint32_t* index) {
  const auto& positions = vertices.positions;
  if (positions[index[0]] == positions[index[1]] || positions[index[1]] == positions[index[2]] ||
      positions[index[2]] == positions[index[0]])
    return {.degenerate = true};
  const glm::vec3 edge1 = positions[index[1]] - positions[index[0]];
  const glm::vec3 edge2 = positions[index[2]] - positions[index[0]];
  // MikkTSpace's v runs up the texture.
  const glm::vec2 uv1 = (vertices.uvs[index[1]] - vertices.uvs[index[0]]) * glm::vec2(1, -1);
  const glm::vec2 uv2 = (vertices.uvs[index[2]] - vertices.uvs[index[0]]) * glm::vec2(1, -1);
  const float area = uv1.x * uv2.y - uv1.y * uv2.x;
  const glm::vec3 right = uv2.y * edge1 - uv1.y * edge2;
  const glm::vec3 up = uv1.x * edge2 - uv2.x * edge1;
  if (!std::isnormal(area) || !std::isnormal(glm::length(right)) || !std::isnormal(glm::length(up)))
    return {};
  const float sign = glm::sign(area);
  return {.right = right * (sign / glm::length(right)),
          .up = up * (sign / glm::length(up)),
          .sign = static_cast<int8_t>(sign),
          .mapped = true};
}

// For each edge, the one that runs the other way between the same vertices, or kNoCorner. Where
// there are several each way, they pair off in the order of their faces.
std::vector<uint32_t> OppositeEdges(std::span<const uint32_t> indices, std::span<const Face> faces,
                                    size_t vertex_count) {
  const auto for_each_edge = [&](const auto& visit) {
    for (uint32_t edge = 0; edge < indices.size(); ++edge) {
      if (!faces[edge / 3].degenerate) visit(edge, indices[edge], indices[NextCorner(edge)]);
    }
  };
  // The edges are counted into a bucket for their lower vertex. Each is its higher vertex, a bit
  // for its direction, and its corner.
  constexpr uint64_t kDownward = uint64_t{1} << 31;
  std::vector<uint32_t> starts(vertex_count + 1);
  for_each_edge([&](uint32_t, uint32_t from, uint32_t to) { ++starts[std::min(from, to)]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<uint64_t> edges(starts.back());
  for_each_edge([&](uint32_t edge, uint32_t from, uint32_t to) {
    edges[--starts[std::min(from, to)]] =
        uint64_t{std::max(from, to)} << 32 | (from > to ? kDownward : 0) | edge;
  });

  std::vector<uint32_t> opposites(indices.size(), kNoCorner);
  for (size_t vertex = 0; vertex < vertex_count && !CancelledAt(vertex); ++vertex) {
    const std::span bucket(edges.begin() + starts[vertex], edges.begin() + starts[vertex + 1]);
    std::ranges::sort(bucket);
    // The upward edges from `waiting` on are still unpaired.
    for (size_t i = 0, waiting = 0; i < bucket.size(); ++i) {
      if (bucket[i] >> 32 != bucket[waiting] >> 32) waiting = i;
      if ((bucket[i] & kDownward) == 0 || (bucket[waiting] & kDownward) != 0) continue;
      const uint32_t upward = bucket[waiting++] % kDownward;
      const uint32_t downward = bucket[i] % kDownward;
      opposites[upward] = downward;
      opposites[downward] = upward;
    }
  }
  return opposites;
}

// A group is the corners at one vertex whose faces are joined by edges and have the same sign.
class TangentBuilder {
 public:
  TangentBuilder(const Vertices& vertices, std::span<const uint32_t> indices)
      : vertices_(vertices),
        indices_(indices.begin(), indices.end()),
        faces_(indices.size() / 3),
        grouped_(indices.size()),
        tangents_(indices.size(), glm::vec4(1, 0, 0, -1)) {}

  std::vector<glm::vec4> Build() && {
    const std::vector<uint32_t> firsts = FirstEqualVertices(vertices_);
    for (uint32_t& index : indices_) index = firsts[index];
    for (size_t i = 0; i < faces_.size() && !CancelledAt(i); ++i)
      faces_[i] = FaceOf(vertices_, &indices_[3 * i]);
    opposites_ = OppositeEdges(indices_, faces_, firsts.size());
    for (uint32_t corner = 0; corner < indices_.size() && !CancelledAt(corner); ++corner) {
      if (grouped_[corner] || !faces_[corner / 3].mapped) continue;
      GatherGroup(corner);
      AverageGroup();
    }
    FillDegenerateFaces();
    return std::move(tangents_);
  }

 private:
  // What a corner brings to its group, in the plane of the vertex.
  struct Share {
    glm::vec3 right;
    glm::vec3 up;
    float angle;
  };

  bool Join(uint32_t corner, int8_t sign) {
    Face& face = faces_[corner / 3];
    if (face.sign == 0) face.sign = sign;
    if (grouped_[corner] || face.sign != sign) return false;
    grouped_[corner] = true;
    group_.push_back(corner);
    return true;
  }

  // Walks about the vertex one way and then the other.
  void GatherGroup(uint32_t seed) {
    const int8_t sign = faces_[seed / 3].sign;
    group_.clear();
    Join(seed, sign);
    for (uint32_t edge = opposites_[seed]; edge != kNoCorner && Join(NextCorner(edge), sign);)
      edge = opposites_[NextCorner(edge)];
    for (uint32_t edge = opposites_[PreviousCorner(seed)]; edge != kNoCorner && Join(edge, sign);)
      edge = opposites_[PreviousCorner(edge)];
    // So that sums round as MikkTSpace's do.
    std::ranges::sort(group_);
  }

  Share ShareOf(uint32_t corner) const {
    const Face& face = faces_[corner / 3];
    const glm::vec3& normal = vertices_.normals[indices_[corner]];
    const auto toward = [&](uint32_t other) {
      return UnitInPlane(
          vertices_.positions[indices_[other]] - vertices_.positions[indices_[corner]], normal);
    };
    const float cosine = glm::dot(toward(PreviousCorner(corner)), toward(NextCorner(corner)));
    return {UnitInPlane(face.right, normal), UnitInPlane(face.up, normal),
            std::acos(std::clamp(cosine, -1.0F, 1.0F))};
  }

  // It leaves out the shares that point exactly away from `own`, as those of a folded sheet do.
  glm::vec3 AverageFor(const Share& own) const {
    glm::vec3 sum(0);
    // For slivers whose angles round to 0, where MikkTSpace gives a zero vector.
    glm::vec3 fallback(1, 0, 0);
    for (const Share& share : shares_) {
      if (glm::dot(own.right, share.right) <= -1 || glm::dot(own.up, share.up) <= -1) continue;
      sum += share.angle * share.right;
      if (share.right != glm::vec3(0)) fallback = share.right;
    }
    const float length = glm::length(sum);
    return std::isnormal(length) ? sum * (1 / length) : fallback;
  }

  void AverageGroup() {
    shares_.clear();
    for (const uint32_t corner : group_) shares_.push_back(ShareOf(corner));
    const bool compare = group_.size() <= kLargestComparedGroup;
    const glm::vec3 of_all = compare ? glm::vec3(0) : AverageFor({});
    for (size_t i = 0; i < group_.size(); ++i)
      tangents_[group_[i]] = {compare ? AverageFor(shares_[i]) : of_all,
                              faces_[group_[i] / 3].sign};
  }

  // Their corners copy the first corner of another kind of face at the same vertex.
  void FillDegenerateFaces() {
    std::vector<uint32_t> sources(vertices_.positions.size(), kNoCorner);
    for (uint32_t corner = 0; corner < indices_.size(); ++corner) {
      uint32_t& source = sources[indices_[corner]];
      if (!faces_[corner / 3].degenerate) source = std::min(source, corner);
    }
    for (uint32_t corner = 0; corner < indices_.size(); ++corner) {
      const uint32_t source = sources[indices_[corner]];
      if (faces_[corner / 3].degenerate && source != kNoCorner)
        tangents_[corner] = tangents_[source];
    }
  }

  const Vertices vertices_;
  std::vector<uint32_t> indices_;
  std::vector<Face> faces_;
  std::vector<uint32_t> opposites_;
  std::vector<bool> grouped_;
  std::vector<glm::vec4> tangents_;
  // The group in hand.
  std::vector<uint32_t> group_;
  std::vector<Share> shares_;
};

}  // namespace
}  // namespace mikk

std::vector<glm::vec4> MikkTangents(std::span<const glm::vec3> positions,
                                    std::span<const glm::vec3> normals,
                                    std::span<const glm::vec2> uvs,
                                    std::span<const uint32_t> indices) {
  return mikk::TangentBuilder({positions, normals, uvs}, indices).Build();
}

}  // namespace scenecast::assets
