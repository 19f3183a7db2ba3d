#include "server/convert/solids/evaluation.h"

#include <fmt/format.h>
#include <glm/glm.hpp>

#include "server/convert/solids/arrangement.h"
#include "server/convert/solids/coplanar.h"

namespace scenecast::convert {
namespace {

ExactSolid ExactShapeOf(const SolidTree::Shape& shape, const std::vector<SnappedPoint>& snapped) {
  std::variant<ExactSolid, uint32_t> made = ExactSolid::Of(shape.surface, snapped);
  // It may be too thin to snap.
  if (std::holds_alternative<uint32_t>(made) && !snapped.empty())
    made = ExactSolid::Of(shape.surface);
  if (const uint32_t* corner = std::get_if<uint32_t>(&made)) {
    if (!shape.raw)
      RefuseField(shape.field, "is too thin for its size or its distance from the origin");
    const glm::vec3 own =
        glm::inverse(shape.root_from_shape) * glm::dvec4(shape.surface.points[*corner], 1);
    RefuseField(shape.field, fmt::format("crosses or touches itself, at a triangle that has the "
                                         "corner ({:.6g}, {:.6g}, {:.6g})",
                                         own.x, own.y, own.z));
  }
  const ExactSolid& exact = std::get<ExactSolid>(made);
  if (shape.raw && !exact.ShellsAgree())
    RefuseField(shape.field, "has a shell that is inside out, or that lies in another's material");
  return exact;
}

void RequireResultWithin(const Limits& limits, size_t triangles) {
  RequireWithin(limits, &Limits::max_solid_triangles, triangles,
                "triangles in the result of a boolean");
}

// Works out each boolean that CGAL can, and leaves the others in the expression.
class TreeEvaluator {
 public:
  TreeEvaluator(const std::vector<ExactSolid>& shapes, const Limits& limits)
      : shapes_(shapes), limits_(limits) {}

  SolidExpression Evaluate(const SolidTree::Node& node) const {
    const std::span<const SolidTree::Node> operands = node.operands;
    if (operands.empty()) return {shapes_[node.shape]};
    if (node.operation != Boolean::kSubtract || operands.size() == 1)
      return Reduce(node.operation, operands);
    return Join(Boolean::kSubtract, Evaluate(operands[0]),
                Reduce(Boolean::kUnion, operands.subspan(1)));
  }

 private:
  // By halves, since a boolean's time goes with the size of both its operands.
  SolidExpression Reduce(Boolean operation, std::span<const SolidTree::Node> operands) const {
    if (operands.size() == 1) return Evaluate(operands[0]);
    const size_t half = operands.size() / 2;
    return Join(operation, Reduce(operation, operands.first(half)),
                Reduce(operation, operands.subspan(half)));
  }

  SolidExpression Join(Boolean operation, SolidExpression first, SolidExpression second) const {
    SolidExpression joined{.operation = operation};
    if (first.solid && second.solid) joined.solid = first.solid->Combined(operation, *second.solid);
    if (joined.solid) {
      RequireResultWithin(limits_, joined.solid->triangles());
    } else {
      joined.operands.push_back(std::move(first));
      joined.operands.push_back(std::move(second));
    }
    return joined;
  }

  const std::vector<ExactSolid>& shapes_;
  const Limits& limits_;
};

}  // namespace

Polyhedron EvaluateTree(const SolidTree& tree, const Limits& limits) {
  const std::vector<std::vector<SnappedPoint>> snapped = SnapToSharedPlanes(tree);
  std::vector<ExactSolid> shapes;
  for (size_t i = 0; i < tree.shapes.size(); ++i)
    shapes.push_back(ExactShapeOf(tree.shapes[i], snapped[i]));
  Polyhedron result = SurfaceOfExpression(TreeEvaluator(shapes, limits).Evaluate(tree.root));
  RequireResultWithin(limits, result.triangles.size());
  return result;
}

}  // namespace scenecast::convert
