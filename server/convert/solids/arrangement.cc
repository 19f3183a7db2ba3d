#include "server/convert/solids/arrangement.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include <CGAL/Side_of_triangle_mesh.h>

#include "server/convert/solids/exact_mesh.h"
#include "server/convert/solids/simplification.h"

namespace scenecast::convert {
namespace {

// Which sides of a triangle lie in a solid.
struct Sides {
  bool back = false;
  bool front = false;
  // If just one does, the operand whose surface makes it so.
  size_t owner = 0;
};

// `next` counts the solids of the expression, from the left.
Sides SidesIn(const SolidExpression& expression, const std::vector<Sides>& of_operands,
              size_t& next) {
  if (expression.solid) return of_operands[next++];
  const Sides a = SidesIn(expression.operands[0], of_operands, next);
  const Sides b = SidesIn(expression.operands[1], of_operands, next);
  const auto inside = [&](bool first, bool second) {
    if (expression.operation == Boolean::kUnion) return first || second;
    return first && second == (expression.operation == Boolean::kIntersect);
  };
  return {inside(a.back, b.back), inside(a.front, b.front), a.back != a.front ? a.owner : b.owner};
}

struct CutOperand {
  explicit CutOperand(const ExactSolid& solid) : pieces(solid.body()) {
    for (const ExactPoint& point : pieces.mesh.points()) bounds += point.bbox();
    if (solid.triangles() > 0) side_of.emplace(solid.body().mesh);
  }

  ExactSolid::Body pieces;
  CGAL::Bbox_3 bounds;
  std::optional<CGAL::Side_of_triangle_mesh<ExactMesh, CGAL::Epeck>> side_of;
  // The others whose bounds meet its own.
  std::vector<size_t> neighbours;
};

void ListOperands(const SolidExpression& expression, std::deque<CutOperand>& operands) {
  if (expression.solid) operands.emplace_back(*expression.solid);
  for (const SolidExpression& inner : expression.operands) ListOperands(inner, operands);
}

// A piece lies wholly inside, outside or on each other operand, so its middle tells which.
void FindSides(const std::array<ExactPoint, 3>& piece, const CutOperand& own,
               const std::deque<CutOperand>& operands, std::vector<Sides>& sides) {
  const auto& [a, b, c] = piece;
  const ExactPoint middle = CGAL::centroid(a, b, c);
  for (const size_t other : own.neighbours) {
    const auto& side_of = operands[other].side_of.value();
    const CGAL::Bounded_side side = side_of(middle);
    Sides& found = sides[other];
    found.back = found.front = side == CGAL::ON_BOUNDED_SIDE;
    if (side != CGAL::ON_BOUNDARY) continue;
    const ExactVector step = CGAL::cross_product(b - a, c - a) * CGAL::Epeck::FT(0x1p-200);
    found.front = side_of(middle + step) == CGAL::ON_BOUNDED_SIDE;
    found.back = !found.front;
  }
}

// Joins triangles at their equal points.
class PieceJoiner {
 public:
  void Add(const std::array<ExactPoint, 3>& piece, uint32_t face) {
    surface_.triangles.push_back(
        {{NumberOf(piece[0]), NumberOf(piece[1]), NumberOf(piece[2])}, face});
  }

  // Where three operands meet along a line, one may have a point there that another lacks. This
  // splits the other's triangles at such points.
  Polyhedron Finish() && {
    const std::map<uint64_t, uint32_t> splits = FindSplits();
    for (size_t i = 0; i < surface_.triangles.size(); ++i) {
      for (int k = 0; k < 3;) {
        Polyhedron::Triangle half = surface_.triangles[i];
        const auto split = splits.find(EdgeKey(half.corners[k], half.corners[(k + 1) % 3]));
        if (split == splits.end()) {
          ++k;
          continue;
        }
        surface_.triangles[i].corners[(k + 1) % 3] = half.corners[k] = split->second;
        surface_.triangles.push_back(half);
      }
    }
    DropNeedlessPoints(points_, surface_.triangles);
    return std::move(surface_);
  }

 private:
  uint32_t NumberOf(const ExactPoint& point) {
    const std::array<double, 3> rounded = Evaluated(point);
    for (auto [known, end] = numbers_.equal_range(rounded); known != end; ++known) {
      if (points_[known->second] == point) return known->second;
    }
    points_.push_back(point);
    surface_.points.emplace_back(rounded[0], rounded[1], rounded[2]);
    return numbers_.emplace(rounded, static_cast<uint32_t>(points_.size() - 1))->second;
  }

  // By edge, a point that lies within it. The parts that this leaves are listed too.
  std::map<uint64_t, uint32_t> FindSplits() const {
    std::map<std::pair<uint32_t, uint32_t>, int> balances;
    for (const Polyhedron::Triangle& triangle : surface_.triangles) {
      for (int k = 0; k < 3; ++k) {
        const uint32_t from = triangle.corners[k];
        const uint32_t to = triangle.corners[(k + 1) % 3];
        balances[std::minmax(from, to)] += from < to ? 1 : -1;
      }
    }
    std::erase_if(balances, [](const auto& edge) { return edge.second == 0; });
    // Along any line, this is also the order of its points.
    const auto before = [&](uint32_t a, uint32_t b) { return a != b && points_[a] < points_[b]; };
    std::set<uint32_t, decltype(before)> ends(before);
    for (const auto& [edge, balance] : balances) ends.insert({edge.first, edge.second});
    std::map<uint64_t, uint32_t> splits;
    for (const auto& [edge, balance] : balances) {
      uint32_t from = std::min(edge.first, edge.second, before);
      const uint32_t to = std::max(edge.first, edge.second, before);
      for (auto point = ends.upper_bound(from); *point != to; ++point) {
        if (!CGAL::collinear(points_[from], points_[*point], points_[to])) continue;
        splits[EdgeKey(from, to)] = splits[EdgeKey(to, from)] = *point;
        from = *point;
      }
    }
    return splits;
  }

  Polyhedron surface_;
  std::vector<ExactPoint> points_;
  std::multimap<std::array<double, 3>, uint32_t> numbers_;
};

}  // namespace

Polyhedron SurfaceOfExpression(const SolidExpression& expression) {
  if (expression.solid) return expression.solid->Rounded();
  std::deque<CutOperand> operands;
  ListOperands(expression, operands);
  for (size_t i = 0; i < operands.size(); ++i) {
    for (size_t k = 0; k < i; ++k) {
      if (!CGAL::do_overlap(operands[i].bounds, operands[k].bounds)) continue;
      operands[i].neighbours.push_back(k);
      operands[k].neighbours.push_back(i);
      // Only the cuts are wanted. CGAL's function for those alone would double this library's
      // build.
      Corefine(Boolean::kIntersect, operands[k].pieces, operands[i].pieces);
      for (const size_t cut : {i, k}) {
        for (const ExactPoint& point : operands[cut].pieces.mesh.points()) Evaluated(point);
      }
    }
  }
  PieceJoiner joiner;
  for (size_t own = 0; own < operands.size(); ++own) {
    std::vector<Sides> sides;
    for (size_t i = 0; i < operands.size(); ++i) sides.push_back({.back = i == own, .owner = i});
    const ExactSolid::Body& pieces = operands[own].pieces;
    for (const ExactMesh::Face_index triangle : pieces.mesh.faces()) {
      const auto [a, b, c] = pieces.CornersOf(triangle);
      std::array piece = {pieces.mesh.point(a), pieces.mesh.point(b), pieces.mesh.point(c)};
      FindSides(piece, operands[own], operands, sides);
      size_t next = 0;
      const Sides result = SidesIn(expression, sides, next);
      if (result.back == result.front || result.owner != own) continue;
      if (result.front) std::swap(piece[1], piece[2]);
      joiner.Add(piece, pieces.faces[triangle.idx()]);
    }
  }
  return std::move(joiner).Finish();
}

}  // namespace scenecast::convert
