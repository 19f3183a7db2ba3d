#include "server/scene/drawable.h"

#include <cstring>

#include <glm/gtc/matrix_transform.hpp>

#include "scenecast/v1/mesh.pb.h"
#include "server/assets/shapes.h"
#include "server/scene/values.h"
#include "wire/digest.h"
#include "wire/errors.h"
#include "wire/spelling.h"

namespace scenecast::scene {
namespace {

template <typename Vector>
std::vector<Vector> Grouped(const google::protobuf::RepeatedField<float>& numbers) {
  std::vector<Vector> vectors(numbers.size() / Vector::length());
  if (!vectors.empty())
    std::memcpy(&vectors[0][0], numbers.data(), vectors.size() * sizeof(Vector));
  return vectors;
}

absl::StatusOr<std::shared_ptr<const assets::Model>> ModelOfTriangles(
    const v1::Triangles& triangles, MemoryBudget& memory) {
  assets::Geometry geometry;
  const int vertices = triangles.positions_size() / 3;
  ASSIGN_OR_RETURN(geometry.lease, memory.Reserve(assets::GeometryBytes(
                                       vertices, std::max(vertices, triangles.indices_size()))));
  geometry.positions = Grouped<glm::vec3>(triangles.positions());
  geometry.normals = Grouped<glm::vec3>(triangles.normals());
  geometry.uvs = Grouped<glm::vec2>(triangles.uvs());
  geometry.colors = Grouped<glm::vec4>(triangles.colors());
  for (glm::vec4& color : geometry.colors) color = assets::LinearFromSrgb(color);
  geometry.indices.assign(triangles.indices().begin(), triangles.indices().end());
  ASSIGN_OR_RETURN(auto finished, assets::Finish(std::move(geometry)));
  return assets::ModelOf(std::move(finished));
}

}  // namespace

Footprint Drawable::footprint() const {
  return {.parts = model->parts.size(), .triangles = model->triangles, .model = model.get()};
}

glm::dmat4 Drawable::node_from_model() const { return glm::scale(glm::dmat4(1), size); }

absl::StatusOr<std::shared_ptr<const assets::Model>> CompileTriangles(
    const v1::Triangles& triangles, assets::AssetCache& cache) {
  auto model =
      cache.FindOrMake<assets::Model>("triangles " + wire::DigestOf(triangles.SerializeAsString()),
                                      [&] { return ModelOfTriangles(triangles, cache.memory()); });
  if (!model.ok()) return wire::InField("triangles", model.status());
  return model;
}

absl::StatusOr<Drawable> CompileMesh(const v1::Mesh& mesh, assets::AssetCache& cache) {
  Drawable drawable;
  drawable.TakeCommonFields(mesh);
  switch (mesh.shape_case()) {
    case v1::Mesh::kBox:
      drawable.model = assets::UnitBox();
      if (mesh.box().has_size()) drawable.size = ToGlm(mesh.box().size());
      return drawable;
    case v1::Mesh::kSphere:
      drawable.model = assets::UnitSphere();
      if (mesh.sphere().has_radius()) drawable.size = glm::dvec3(2 * mesh.sphere().radius());
      return drawable;
    case v1::Mesh::kPlane:
      drawable.model = assets::UnitPlane();
      if (mesh.plane().has_size()) {
        const glm::dvec2 size = ToGlm(mesh.plane().size());
        // Any height will do, and this one keeps the normal's matrix well conditioned.
        drawable.size = {size.x, std::min(size.x, size.y), size.y};
      }
      return drawable;
    case v1::Mesh::kTriangles: {
      ASSIGN_OR_RETURN(drawable.model, CompileTriangles(mesh.triangles(), cache));
      return drawable;
    }
    case v1::Mesh::SHAPE_NOT_SET:
      break;
  }
  return wire::FieldError(v1::REASON_INVALID_VALUE, "shape",
                          "is missing; give one of box, sphere, plane and triangles");
}

absl::StatusOr<Drawable> CompileModel(const v1::Model& model, assets::AssetCache& cache) {
  if (!model.has_asset()) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "asset", "is missing; it is required");
  }
  ASSIGN_OR_RETURN(const assets::LoadedAsset loaded, cache.LoadModel(model.asset()));
  RETURN_IF_ERROR(CheckVariant(*loaded.model, model.variant()));
  Drawable drawable;
  drawable.model = loaded.model;
  drawable.TakeCommonFields(model);
  drawable.variant = model.variant();
  return drawable;
}

absl::Status CheckVariant(const assets::Model& model, const std::string& variant) {
  if (variant.empty() || std::ranges::count(model.variants, variant) > 0) return absl::OkStatus();
  wire::NearestName nearest(variant);
  for (const std::string& name : model.variants) nearest.Consider(name);
  return wire::FieldError(
      v1::REASON_INVALID_VALUE, "variant",
      fmt::format("is {}, which the model does not have{}", wire::Quoted(variant), nearest.Hint()));
}

}  // namespace scenecast::scene
