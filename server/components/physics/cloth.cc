#include "server/components/physics/cloth.h"

#include "scenecast/v1/cloth.pb.h"
#include "server/model/values.h"

namespace scenecast::scene {
namespace {

// Each is compared with every vertex.
constexpr int kMostPins = 1024;
// A mesh that is a surface has about two.
constexpr size_t kMostTrianglesForAVertex = 8;

}  // namespace

void Cloth::AddAmounts(const Record& record, Amounts& amounts) const {
  if (const Drawable* mesh = BodyOf(record); mesh != nullptr && !mesh->model->primitives.empty()) {
    const assets::Geometry& geometry = GeometryOfCloth(record);
    amounts.Add(kClothVertices, std::max(geometry.positions.size(),
                                         geometry.triangles() / kMostTrianglesForAVertex));
  }
}

absl::Status Cloth::CheckNode(const Record& node) const {
  if (!node.HasComponent("mesh"))
    return wire::FieldError(v1::REASON_MISSING_COMPONENT, "node.cloth",
                            "is set, but the node has no mesh");
  for (const char* other : {"model", "instances", "collider", "body"}) {
    if (node.HasComponent(other))
      return wire::FieldError(
          v1::REASON_INVALID_VALUE, "node.cloth",
          fmt::format("is set with {}; give the cloth a node of its own", other));
  }
  if (BodyOf(node)->model->primitives.size() != 1 || GeometryOfCloth(node).strokes() ||
      GeometryOfCloth(node).deforms())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "node.cloth",
                            "needs a mesh of triangles, with no skeleton and no morph targets");
  return absl::OkStatus();
}

absl::StatusOr<Cloth> CompileCloth(const v1::Cloth& message) {
  RETURN_IF_ERROR(AtMost(kMostPins, "pins", message.pins_size()));
  Cloth cloth;
  for (const v1::ClothPin& pin : message.pins())
    cloth.pins.push_back({ToGlm(pin.position()), ToGlm(pin.has_end() ? pin.end() : pin.position()),
                          FIELD_OR(pin, radius, 0.001)});
  cloth.fabric = {.density = FIELD_OR(message, density, 0.2),
                  .stiffness = FIELD_OR(message, stiffness, 0.1),
                  .damping = FIELD_OR(message, damping, 0.5),
                  .friction = FIELD_OR(message, friction, 0.5)};
  if (message.has_thickness()) cloth.fabric.thickness = message.thickness();
  cloth.layer_mask = FIELD_OR(message, layer_mask, UINT32_MAX);
  if (message.has_wind()) cloth.wind = ToGlm(message.wind());
  return cloth;
}

RecordRef WithClothVertices(const RecordRef& node, ClothVertices vertices) {
  const auto* cloth = node->Find<Cloth>();
  if (cloth == nullptr || cloth->simulated == vertices) return node;
  auto shown = std::make_shared<Cloth>(*cloth);
  shown->simulated = std::move(vertices);
  auto record = std::make_shared<Record>(*node);
  for (auto& component : record->components) {
    if (component.get() == cloth) component = shown;
  }
  return record;
}

}  // namespace scenecast::scene
