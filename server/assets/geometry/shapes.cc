#include "server/assets/geometry/shapes.h"

#include "wire/shapes/solids.h"

namespace scenecast::assets {
namespace {

std::shared_ptr<const Model> UnitModel(void (*choose)(v1::Shape&)) {
  v1::Shape shape;
  shape.set_segments(64);
  choose(shape);
  const wire::Solid solid = *wire::SolidOf(shape);
  Geometry geometry{.indices = solid.indices};
  for (const wire::Solid::Vertex& vertex : solid.vertices) {
    geometry.positions.emplace_back(vertex.position);
    geometry.normals.emplace_back(vertex.normal);
    geometry.uvs.emplace_back(vertex.uv);
  }
  return Share(ModelOf(*Finish(std::move(geometry))));
}

}  // namespace

const std::shared_ptr<const Model>& UnitBox() {
  static const auto kModel = UnitModel([](v1::Shape& shape) { shape.mutable_box(); });
  return kModel;
}

const std::shared_ptr<const Model>& UnitSphere() {
  static const auto kModel = UnitModel([](v1::Shape& shape) { shape.mutable_sphere(); });
  return kModel;
}

const std::shared_ptr<const Model>& UnitCard() {
  static const auto kModel = UnitModel([](v1::Shape& shape) { shape.mutable_quad(); });
  return kModel;
}

const std::shared_ptr<const Model>& UnitPlane() {
  static const auto kModel = UnitModel([](v1::Shape& shape) { shape.mutable_plane(); });
  return kModel;
}

}  // namespace scenecast::assets
