#include "server/convert/solids/evaluation.h"

#include <cmath>
#include <numbers>

#include "server/convert/solids/coplanar.h"

namespace scenecast::convert {
namespace {

// Each function gives nothing if a result would touch itself.
class TreeEvaluator {
 public:
  TreeEvaluator(const std::vector<ExactSolid>& shapes, const Limits& limits)
      : shapes_(shapes), limits_(limits) {}

  std::optional<ExactSolid> Evaluate(const SolidTree::Node& node) const {
    const std::span<const SolidTree::Node> operands = node.operands;
    if (operands.empty()) return shapes_[node.shape];
    if (node.operation != Boolean::kSubtract || operands.size() == 1)
      return Reduce(node.operation, operands);
    return Join(Boolean::kSubtract, Evaluate(operands[0]), Boolean::kUnion, operands.subspan(1));
  }

 private:
  // By halves, since a boolean's time goes with the size of both its operands.
  std::optional<ExactSolid> Reduce(Boolean operation,
                                   std::span<const SolidTree::Node> operands) const {
    if (operands.size() == 1) return Evaluate(operands[0]);
    const size_t half = operands.size() / 2;
    return Join(operation, Reduce(operation, operands.first(half)), operation,
                operands.subspan(half));
  }

  std::optional<ExactSolid> Join(Boolean operation, const std::optional<ExactSolid>& first,
                                 Boolean among_others,
                                 std::span<const SolidTree::Node> others) const {
    const std::optional<ExactSolid> second = first ? Reduce(among_others, others) : std::nullopt;
    std::optional<ExactSolid> result = second ? first->Combined(operation, *second) : std::nullopt;
    RequireWithin(limits_, &Limits::max_solid_triangles, result ? result->triangles() : 0,
                  "triangles in the result of a boolean");
    return result;
  }

  const std::vector<ExactSolid>& shapes_;
  const Limits& limits_;
};

// It forgets `snapped` if the shape is too thin for that.
ExactSolid ExactShapeOf(const SolidTree::Shape& shape, std::vector<SnappedPoint>& snapped) {
  std::optional<ExactSolid> exact = ExactSolid::Of(shape.surface, snapped);
  if (!exact && !snapped.empty()) {
    snapped.clear();
    exact = ExactSolid::Of(shape.surface);
  }
  if (!exact) {
    RefuseField(shape.field, shape.raw
                                 ? "crosses or touches itself, so it has no clear inside"
                                 : "is too thin for its size or its distance from the origin");
  }
  if (shape.raw && !exact->ShellsAgree())
    RefuseField(shape.field, "has a shell that is inside out, or that lies in another's material");
  return *exact;
}

}  // namespace

Polyhedron EvaluateTree(const SolidTree& tree, const Limits& limits) {
  std::vector<std::vector<SnappedPoint>> snapped = SnapToSharedPlanes(tree);
  std::vector<ExactSolid> shapes;
  for (size_t i = 0; i < tree.shapes.size(); ++i)
    shapes.push_back(ExactShapeOf(tree.shapes[i], snapped[i]));
  constexpr int kMostAttempts = 4;
  for (int attempt = 1;; ++attempt) {
    if (const std::optional<ExactSolid> result = TreeEvaluator(shapes, limits).Evaluate(tree.root))
      return result->Rounded();
    if (attempt == kMostAttempts)
      RefuseField("solid", "has shapes that only just touch; move one, so that they overlap");
    // CGAL has no result that touches itself, as two boxes that share only an edge do. So each
    // shape grows by far less than the tolerance, and by more than those before it. What touched
    // then overlaps, and what is cut away reaches through what it was flush with.
    const double step = tree.tolerance / 64 / static_cast<double>(shapes.size());
    for (size_t i = 0; i < shapes.size(); ++i) {
      const auto rank = static_cast<double>(i + 1);
      const double growth =
          step * (rank + std::fmod(rank * rank * attempt * std::numbers::phi, 0.5));
      std::vector<glm::dvec3> moves = OutwardMoves(tree.shapes[i].surface);
      for (glm::dvec3& move : moves) move *= growth;
      shapes[i] = ExactSolid::Of(tree.shapes[i].surface, snapped[i], moves).value_or(shapes[i]);
    }
  }
}

}  // namespace scenecast::convert
