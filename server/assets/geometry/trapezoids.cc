#include "server/assets/geometry/trapezoids.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"

namespace scenecast::assets {
namespace {

struct OutlineGraph {
  std::vector<glm::dvec2> points;
  std::vector<std::array<uint32_t, 2>> edges;
};

OutlineGraph Welded(std::span<const FlatSegment> segments, double slack) {
  OutlineGraph graph;
  absl::flat_hash_map<std::pair<double, double>, uint32_t> cells;
  const auto number_of = [&](const glm::dvec2& point) {
    // Adding zero turns -0 into 0.
    const glm::dvec2 cell = glm::floor(point / slack) + 0.0;
    for (const double y : {0, -1, 1}) {
      for (const double x : {0, -1, 1}) {
        if (const auto found = cells.find({cell.x + x, cell.y + y}); found != cells.end())
          return found->second;
      }
    }
    graph.points.push_back(point);
    return cells[{cell.x, cell.y}] = graph.points.size() - 1;
  };
  for (const FlatSegment& segment : segments) {
    const std::array ends = {number_of(segment[0]), number_of(segment[1])};
    if (ends[0] != ends[1]) graph.edges.push_back(ends);
  }
  return graph;
}

void DropOpenChains(OutlineGraph& graph) {
  // With one edge left at a point, the exclusive or of its edges' numbers is that one's.
  std::vector<uint32_t> degrees(graph.points.size());
  std::vector<uint32_t> edges(graph.points.size());
  for (uint32_t i = 0; i < graph.edges.size(); ++i) {
    for (const uint32_t end : graph.edges[i]) {
      ++degrees[end];
      edges[end] ^= i;
    }
  }
  for (uint32_t start = 0; start < degrees.size(); ++start) {
    for (uint32_t point = start; degrees[point] == 1;) {
      const uint32_t number = edges[point];
      const std::array<uint32_t, 2> ends = std::exchange(graph.edges[number], {0, 0});
      for (const uint32_t end : ends) {
        --degrees[end];
        edges[end] ^= number;
      }
      point ^= ends[0] ^ ends[1];
    }
  }
  std::erase_if(graph.edges, [](const auto& ends) { return ends[0] == ends[1]; });
}

// Goes up through the slabs between the heights at which edges start, end or cross.
class SlabSweep {
 public:
  explicit SlabSweep(const OutlineGraph& graph) {
    std::vector<int> balance(graph.points.size());
    for (const auto& [from, to] : graph.edges) {
      ++balance[from];
      --balance[to];
      const glm::dvec2& a = graph.points[from];
      const glm::dvec2& b = graph.points[to];
      if (a.y != b.y) edges_.push_back(a.y < b.y ? Edge{a, b, -1} : Edge{b, a, 1});
    }
    directed_ = std::ranges::count(balance, 0) == std::ssize(balance);
    std::ranges::stable_sort(edges_, {}, [](const Edge& edge) { return edge.low.y; });
  }

  std::vector<Trapezoid> Run() && {
    int64_t work = 50'000'000;
    double y = 0;
    for (auto next = edges_.begin(); next != edges_.end() || !active_.empty();) {
      if (active_.empty()) y = next->low.y;
      for (; next != edges_.end() && next->low.y <= y; ++next) active_.push_back(&*next);
      const double top = Order(y, next == edges_.end() ? HUGE_VAL : next->low.y);
      Pair(y);
      y = top;
      for (Edge* edge : active_) {
        if (edge->high.y <= y) Close(*edge, y);
      }
      std::erase_if(active_, [&](const Edge* edge) { return edge->high.y <= y; });
      if ((work -= std::ssize(active_) + 1) < 0) return {};
    }
    return std::move(trapezoids_);
  }

 private:
  struct Edge {
    glm::dvec2 low;
    glm::dvec2 high;
    // What crossing it from the left adds to the winding number.
    int winding = 0;
    // The right side of the trapezoid whose left side it is, and where that began.
    const Edge* partner = nullptr;
    double since = 0;
    // In the middle of the slab.
    double x = 0;

    double XAt(double y) const {
      return y >= high.y ? high.x : low.x + (high.x - low.x) * ((y - low.y) / (high.y - low.y));
    }
  };

  // Sorts the active edges for the slab that starts at `y`, and returns where that ends.
  double Order(double y, double top) {
    for (const Edge* edge : active_) top = std::min(top, edge->high.y);
    for (int tries = 0; tries < 8; ++tries) {
      for (Edge* edge : active_) edge->x = edge->XAt((y + top) / 2);
      // They are nearly in order already.
      for (auto edge = active_.begin(); edge != active_.end(); ++edge) {
        for (auto moved = edge; moved != active_.begin() && (*moved)->x < moved[-1]->x; --moved)
          std::iter_swap(moved, moved - 1);
      }
      double share = 1;
      for (size_t i = 1; i < active_.size(); ++i) {
        const double below = active_[i]->XAt(y) - active_[i - 1]->XAt(y);
        const double above = active_[i]->XAt(top) - active_[i - 1]->XAt(top);
        const double crossing = below * above < 0 ? below / (below - above) : 1;
        if (crossing > 1e-4 && crossing < 1 - 1e-4) share = std::min(share, crossing);
      }
      const double lowered = y + (top - y) * share;
      if (share == 1 || lowered <= y) break;
      top = lowered;
    }
    return top;
  }

  void Pair(double y) {
    int winding = 0;
    Edge* left = nullptr;
    for (Edge* edge : active_) {
      winding += edge->winding;
      const bool inside = directed_ ? winding > 0 : winding % 2 != 0;
      if (inside && left == nullptr) {
        left = edge;
        continue;
      }
      Close(*edge, y);
      if (inside || left == nullptr) continue;
      if (left->partner != edge) {
        Close(*left, y);
        left->partner = edge;
        left->since = y;
      }
      left = nullptr;
    }
    if (left != nullptr) Close(*left, y);
  }

  void Close(Edge& left, double y) {
    const Edge* right = std::exchange(left.partner, nullptr);
    if (right == nullptr) return;
    const Trapezoid trapezoid = {{{left.XAt(left.since), left.since},
                                  {right->XAt(left.since), left.since},
                                  {right->XAt(y), y},
                                  {left.XAt(y), y}}};
    if (trapezoid[1].x > trapezoid[0].x || trapezoid[2].x > trapezoid[3].x)
      trapezoids_.push_back(trapezoid);
  }

  std::vector<Edge> edges_;
  bool directed_ = true;
  std::vector<Edge*> active_;
  std::vector<Trapezoid> trapezoids_;
};

}  // namespace

std::vector<Trapezoid> FillLoops(std::span<const FlatSegment> segments, double slack) {
  OutlineGraph graph = Welded(segments, slack);
  DropOpenChains(graph);
  return SlabSweep(graph).Run();
}

}  // namespace scenecast::assets
