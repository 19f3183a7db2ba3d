// The mesh and model components. Both compile to a model to draw.
#pragma once

#include "server/scene/record.h"

namespace scenecast::v1 {
class Mesh;
class Model;
}  // namespace scenecast::v1

namespace scenecast::scene {

struct Drawable : Part {
  std::shared_ptr<const assets::Model> model;
  // Scales a unit shape to the size that was asked for.
  glm::dvec3 size{1};
  // A scene material to use for every part, or empty.
  std::string material;
  // One of the model's variants, or empty.
  std::string variant;

  Footprint footprint() const override;
  glm::dmat4 node_from_model() const;
};

absl::StatusOr<Drawable> CompileMesh(const v1::Mesh& mesh, assets::AssetCache& cache);
absl::StatusOr<Drawable> CompileModel(const v1::Model& model, assets::AssetCache& cache);

// INVALID_VALUE, on the field "variant", unless it is empty or one of the model's.
absl::Status CheckVariant(const assets::Model& model, const std::string& variant);

}  // namespace scenecast::scene
