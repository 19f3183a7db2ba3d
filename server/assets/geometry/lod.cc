#include "server/assets/geometry/lod.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>
#include <glm/geometric.hpp>

#include "server/assets/geometry/simplify.h"

namespace scenecast::assets {
namespace {

constexpr size_t kFewestTriangles = 64;
constexpr size_t kFewestPoints = 1024;
// Of a leaf.
constexpr size_t kMostTriangles = 4096;
constexpr size_t kMostPoints = 2048;
// A parent has one point in each cell of a grid with this many along its longest side.
constexpr float kCellsAcross = 40;

class LodBuilder {
 public:
  LodBuilder(const Geometry& geometry, const std::function<bool()>& cancelled)
      : geometry_(geometry),
        cancelled_(cancelled),
        corners_(static_cast<size_t>(geometry.topology)),
        points_(geometry.topology == Topology::kPoints) {}

  std::optional<Lod> Build() && {
    std::vector<Element> elements(geometry_.indices.size() / corners_);
    for (size_t i = 0; i < elements.size(); ++i) {
      elements[i].number = i;
      for (size_t corner = 0; corner < corners_; ++corner)
        elements[i].place += geometry_.positions[geometry_.indices[i * corners_ + corner]] / 3.0F;
    }
    AddTree(elements);
    while (!cancelled_() && AddCoarserRoot()) {
    }
    if (cancelled_()) return std::nullopt;
    lod_.indices.shrink_to_fit();
    if (points_) {
      lod_.positions.reserve(lod_.indices.size());
      for (const uint32_t index : lod_.indices)
        lod_.positions.push_back(geometry_.positions[index]);
    }
    return std::move(lod_);
  }

 private:
  // A triangle or a point.
  struct Element {
    glm::vec3 place{0};
    uint32_t number = 0;
  };
  using Elements = std::span<Element>;

  // At the median of the longest side.
  static std::array<Elements, 2> Halve(Elements elements) {
    glm::vec3 low(HUGE_VALF);
    glm::vec3 high(-HUGE_VALF);
    for (const Element& element : elements) {
      low = glm::min(low, element.place);
      high = glm::max(high, element.place);
    }
    const glm::vec3 size = high - low;
    const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    const size_t half = elements.size() / 2;
    std::ranges::nth_element(elements, elements.begin() + static_cast<ptrdiff_t>(half), {},
                             [axis](const Element& element) { return element.place[axis]; });
    return {elements.first(half), elements.subspan(half)};
  }

  // Returns its root.
  uint32_t AddTree(Elements elements) {
    const size_t most = points_ ? kMostPoints : kMostTriangles;
    if (cancelled_()) return AddNode({}, {});
    if (elements.size() <= most) return AddLeaf(elements);
    std::vector<uint32_t> children;
    for (const Elements half : Halve(elements)) {
      if (half.size() <= most) {
        children.push_back(AddTree(half));
        continue;
      }
      for (const Elements quarter : Halve(half)) children.push_back(AddTree(quarter));
    }
    if (cancelled_()) return AddNode({}, {});
    return AddNode(Coarsen(children, 1 / static_cast<float>(children.size()), /*lock_border=*/true),
                   children);
  }

  uint32_t AddLeaf(Elements elements) {
    // Files mostly keep neighbours together, which the vertex cache needs.
    std::ranges::sort(elements, {}, &Element::number);
    Simplified whole;
    for (const Element& element : elements) {
      const uint32_t* first = &geometry_.indices[element.number * corners_];
      whole.indices.insert(whole.indices.end(), first, first + corners_);
    }
    return AddNode(whole, {});
  }

  // With no neighbours left to meet, the root goes on getting coarser by halves.
  bool AddCoarserRoot() {
    const std::array<uint32_t, 1> root = {static_cast<uint32_t>(lod_.nodes.size() - 1)};
    const size_t before = lod_.nodes.back().index_count;
    if (before <= 8 * corners_) return false;
    cells_across_ /= 2;
    const Simplified coarser = Coarsen(root, 0.5F, /*lock_border=*/false);
    if (coarser.indices.empty() || coarser.indices.size() > before * 9 / 10) return false;
    AddNode(coarser, root);
    return true;
  }

  Simplified Coarsen(std::span<const uint32_t> children, float share, bool lock_border) const {
    std::vector<uint32_t> indices;
    for (const uint32_t child : children)
      std::ranges::copy(lod_.IndicesOf(lod_.nodes[child]), std::back_inserter(indices));
    return points_ ? Thin(indices) : Simplify(geometry_, indices, share, lock_border);
  }

  Simplified Thin(std::span<const uint32_t> indices) const {
    const Bounds bounds = BoundsOf(indices);
    const glm::dvec3 size = bounds.max - bounds.min;
    const double cell = std::max({size.x, size.y, size.z, 1e-30}) / cells_across_;
    Simplified thinned{.error = static_cast<float>(cell / 4)};
    absl::flat_hash_set<uint32_t> taken;
    for (const uint32_t index : indices) {
      const glm::uvec3 at((glm::dvec3(geometry_.positions[index]) - bounds.min) / cell);
      if (taken.insert(at.x | at.y << 8 | at.z << 16).second) thinned.indices.push_back(index);
    }
    return thinned;
  }

  Bounds BoundsOf(std::span<const uint32_t> indices) const {
    Bounds bounds;
    for (const uint32_t index : indices) bounds.Add(geometry_.positions[index]);
    return bounds;
  }

  void FitCone(std::span<const uint32_t> indices, Lod::Node& node) const {
    std::vector<glm::vec3> faces;
    glm::vec3 sum(0);
    for (size_t i = 0; i < indices.size(); i += 3) {
      const glm::vec3& first = geometry_.positions[indices[i]];
      const glm::vec3 face =
          glm::normalize(glm::cross(geometry_.positions[indices[i + 1]] - first,
                                    geometry_.positions[indices[i + 2]] - first));
      if (std::isfinite(face.x + face.y + face.z)) sum += faces.emplace_back(face);
    }
    if (!(glm::length(sum) > 1e-3F)) return;
    node.cone_axis = glm::normalize(sum);
    float cosine = 1;
    for (const glm::vec3& face : faces) cosine = std::min(cosine, glm::dot(face, node.cone_axis));
    if (cosine > 0) node.cone_cutoff = std::sqrt(1 - cosine * cosine);
  }

  uint32_t AddNode(const Simplified& content, std::span<const uint32_t> children) {
    Lod::Node node{.error = content.error,
                   .first_index = static_cast<uint32_t>(lod_.indices.size()),
                   .index_count = static_cast<uint32_t>(content.indices.size())};
    Bounds bounds = BoundsOf(content.indices);
    for (const uint32_t number : children) {
      const Lod::Node& child = lod_.nodes[number];
      node.children.at(node.child_count++) = number;
      // The errors of one level and the next are independent.
      node.error = std::max(node.error, std::hypot(child.error, content.error));
      bounds.Add(child.center - child.half_size);
      bounds.Add(child.center + child.half_size);
    }
    node.center = bounds.center();
    node.half_size = bounds.half_size();
    if (!points_) FitCone(content.indices, node);
    lod_.indices.insert(lod_.indices.end(), content.indices.begin(), content.indices.end());
    lod_.nodes.push_back(node);
    return lod_.nodes.size() - 1;
  }

  const Geometry& geometry_;
  const std::function<bool()>& cancelled_;
  const size_t corners_{};
  const bool points_{};
  float cells_across_ = kCellsAcross;
  Lod lod_;
};

}  // namespace

size_t Lod::bytes() const {
  return nodes.size() * sizeof(Node) + indices.size() * sizeof(uint32_t) +
         positions.size() * sizeof(glm::vec3);
}

bool CanHaveLod(const Geometry& geometry) {
  if (geometry.deforms() || geometry.sways || geometry.family != nullptr ||
      geometry.positions.size() > geometry.indices.size())
    return false;
  if (geometry.topology == Topology::kPoints) return geometry.indices.size() >= kFewestPoints;
  return !geometry.strokes() && geometry.triangles() >= kFewestTriangles;
}

std::optional<Lod> BuildLod(const Geometry& geometry, const std::function<bool()>& cancelled) {
  return LodBuilder(geometry, cancelled).Build();
}

}  // namespace scenecast::assets
