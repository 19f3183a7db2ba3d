// The components that draw a model: meshes and models, and the base of billboards, decals and
// markers.
#pragma once

#include "server/model/record.h"
#include "server/model/up_axis.h"

namespace scenecast::v1 {
class Mesh;
class Model;

}  // namespace scenecast::v1

namespace scenecast::scene {

class ModelMaterials;

struct Drawable : Component {
  enum class Type : uint8_t { kSolid, kBillboard, kDecal, kMarker };

  Type type = Type::kSolid;
  bool fog = true;
  // It shows where its node is, so a camera or a ray that starts there does not see it.
  bool marks_origin = false;
  // Its model has some of its own, and they shine.
  bool lights = false;
  // It has the field, and its file declares its own.
  bool up_unused = false;
  bool unit_unused = false;
  // One of the model's, if it has any.
  uint32_t scene = 0;
  std::shared_ptr<const assets::Model> model;
  // Scales a unit shape to the size that was asked for.
  glm::dvec3 size{1};
  // And then turns it.
  UpAxis upright;
  // A scene material to use for every part, or empty.
  std::string material;
  // One of the model's variants, or empty.
  std::string variant;
  // The patches to the model's own materials. Null for none.
  std::shared_ptr<const ModelMaterials> materials;

  Footprint footprint() const override;
  virtual glm::dmat4 NodeFromModel(const Record& node) const;

  // Takes the fields that every such component has.
  template <typename Message>
  void TakeCommonFields(const Message& message) {
    material = message.material();
    fog = !message.has_fog() || message.fog();
  }
};

absl::StatusOr<Drawable> CompileMesh(const v1::Mesh& mesh, assets::AssetCache& cache);
absl::StatusOr<Drawable> CompileModel(const v1::Model& model, assets::AssetCache& cache);

// What has the node's parts: its model, or else its mesh. Null if it has neither.
const Drawable* BodyOf(const Record& node);

// INVALID_VALUE, on the field "variant", unless it is empty or one of the model's.
absl::Status CheckVariant(const assets::Model& model, const std::string& variant);

}  // namespace scenecast::scene
