#include "server/components/drawables/drawable.h"

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>

#include "server/assets/conversion/extensions.h"
#include "server/assets/geometry/shapes.h"
#include "server/components/drawables/mesh_data.h"
#include "server/components/materials/model_materials.h"
#include "server/model/values.h"
#include "wire/status/errors.h"
#include "wire/status/spelling.h"

namespace scenecast::scene {
namespace {

// A Shape has each of them in a field of the same name.
v1::Merged LoneShape(const v1::Mesh& mesh) {
  const auto* field = v1::Mesh::descriptor()->FindFieldByNumber(mesh.shape_case());
  v1::Merged merged;
  v1::Shape::GetReflection()
      ->MutableMessage(merged.add_shapes(), v1::Shape::descriptor()->FindFieldByName(field->name()))
      ->CopyFrom(v1::Mesh::GetReflection()->GetMessage(mesh, field));
  return merged;
}

// The model in the axes and the unit that the fields give, where its file declares none.
absl::StatusOr<std::shared_ptr<const assets::Model>> OrientedAs(
    const v1::Model& fields, const std::shared_ptr<const assets::Model>& model,
    assets::AssetCache& cache) {
  // In the order of LengthUnit.
  constexpr std::array kMetres = {1.0, 1.0, 0.01, 0.001, 0.0254, 0.3048};
  sim::Pose root = model->parts[0].rest.pose;
  if (fields.up() != v1::UP_AXIS_UNSPECIFIED && !model->declares_up)
    root.rotation = fields.up() == v1::UP_AXIS_Z ? assets::kFromZUp : glm::dquat(1, 0, 0, 0);
  // A file that says nothing of its up axis is taken as it is.
  if (fields.upright() == v1::UP_AXIS_Z &&
      (model->declares_up || fields.up() != v1::UP_AXIS_UNSPECIFIED ||
       root.rotation != glm::dquat(1, 0, 0, 0)))
    root.rotation = UpAxis::Of(fields.upright()).rotation() * root.rotation;
  if (fields.unit() != v1::LENGTH_UNIT_UNSPECIFIED && !model->declares_unit)
    root.scale = glm::dvec3(kMetres.at(fields.unit()));
  if (root == model->parts[0].rest.pose) return model;
  // The result holds the model, so no other can take that address.
  return cache.FindOrMake<assets::Model>(
      fmt::format("oriented {} {} {}", static_cast<const void*>(model.get()), root.rotation.x,
                  root.scale.x),
      [&] { return assets::Reoriented(model, root); });
}

absl::StatusOr<size_t> NumberOfPart(const assets::Model& model, const char* field,
                                    const std::string& name) {
  if (const auto found = model.parts_by_name.find(name); found != model.parts_by_name.end())
    return found->second;
  wire::NearestName nearest(name);
  for (const assets::ModelPart& part : model.parts) nearest.Consider(part.name);
  return wire::FieldError(v1::REASON_INVALID_VALUE, field,
                          fmt::format("names {}, but the model has no such part{}",
                                      wire::Quoted(name), nearest.Hint()));
}

// What the node draws of its file's model.
absl::StatusOr<std::shared_ptr<const assets::Model>> DrawnOf(
    const v1::Model& fields, const std::shared_ptr<const assets::Model>& model,
    assets::AssetCache& cache) {
  // Each result holds the model, so no other can take that address.
  const auto* address = static_cast<const void*>(model.get());
  if (fields.has_part()) {
    if (!fields.part_nodes().empty() || fields.has_up() || fields.has_unit() || fields.has_scene())
      return wire::FieldError(v1::REASON_INVALID_VALUE, "part",
                              "is set; up, unit, scene and part_nodes are for a whole model");
    ASSIGN_OR_RETURN(const size_t part, NumberOfPart(*model, "part", fields.part()));
    return cache.FindOrMake<assets::Model>(fmt::format("part {} {}", address, part),
                                           [&] { return assets::OnlyPart(model, part); });
  }
  if (fields.part_nodes().empty()) return OrientedAs(fields, model, cache);
  std::vector<size_t> parts;
  for (const std::string& name : fields.part_nodes()) {
    ASSIGN_OR_RETURN(parts.emplace_back(), NumberOfPart(*model, "part_nodes", name));
  }
  ASSIGN_OR_RETURN(
      const auto rest,
      cache.FindOrMake<assets::Model>(fmt::format("without {} {}", address, fmt::join(parts, " ")),
                                      [&] { return assets::WithoutParts(model, parts); }));
  return OrientedAs(fields, rest, cache);
}

}  // namespace

Footprint Drawable::footprint() const {
  return {.parts = model->primitives.size(),
          .triangles = model->triangles,
          .deformers = model->deformers,
          .textures = materials != nullptr ? materials->textures() : 0,
          .fixture = lights,
          .shaders = materials != nullptr ? materials->shaders()
                                          : std::span<const assets::ShaderCodeRef>(),
          .model = model->whole != nullptr ? model->whole.get() : model.get()};
}

glm::dmat4 Drawable::NodeFromModel(const Record& /*node*/) const {
  return glm::scale(glm::dmat4(upright.matrix()), size);
}

const Drawable* BodyOf(const Record& node) {
  // The components are in order, with the model after the mesh.
  for (size_t i = node.components.size(); i-- > 1;) {
    const auto* drawable = dynamic_cast<const Drawable*>(node.components[i].get());
    if (drawable != nullptr && drawable->type == Drawable::Type::kSolid) return drawable;
  }
  return nullptr;
}

absl::StatusOr<Drawable> CompileMesh(const v1::Mesh& mesh, assets::AssetCache& cache) {
  Drawable drawable;
  drawable.TakeCommonFields(mesh);
  if (!mesh.skeleton().empty() && !mesh.has_triangles() && !mesh.has_merged())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "skeleton",
                            "is set; it needs triangles or merged shapes");
  if (!mesh.has_box() && !mesh.has_sphere() && !mesh.has_quad() && !mesh.has_triangles() &&
      !mesh.has_merged() && !mesh.has_solid())
    drawable.upright = UpAxis::Of(mesh.upright());
  const auto merge = [&]() -> absl::StatusOr<Drawable> {
    ASSIGN_OR_RETURN(
        drawable.model,
        CompileMerged(mesh.has_merged() ? mesh.merged() : LoneShape(mesh), cache, mesh.skeleton()));
    return drawable;
  };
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
      if (mesh.plane().segments() > 1) return merge();
      drawable.model = assets::UnitPlane();
      if (mesh.plane().has_size()) {
        const glm::dvec2 size = ToGlm(mesh.plane().size());
        // Any height will do, and this one keeps the normal's matrix well conditioned.
        drawable.size = {size.x, std::min(size.x, size.y), size.y};
      }
      return drawable;
    case v1::Mesh::kTriangles: {
      ASSIGN_OR_RETURN(drawable.model, CompileTriangles(mesh.triangles(), cache, mesh.skeleton()));
      return drawable;
    }
    case v1::Mesh::kCylinder:
    case v1::Mesh::kCone:
    case v1::Mesh::kCapsule:
    case v1::Mesh::kTorus:
    case v1::Mesh::kQuad:
    case v1::Mesh::kMerged:
      return merge();
    case v1::Mesh::kSolid: {
      ASSIGN_OR_RETURN(drawable.model, CompileSolid(mesh.solid(), cache));
      return drawable;
    }
    case v1::Mesh::SHAPE_NOT_SET:
      break;
  }
  return wire::FieldError(v1::REASON_INVALID_VALUE, "shape",
                          "is missing; give one of box, sphere, plane, cylinder, cone, capsule, "
                          "torus, quad, merged, solid and triangles");
}

absl::StatusOr<Drawable> CompileModel(const v1::Model& model, assets::AssetCache& cache) {
  if (!model.has_asset()) return Required("asset");
  ASSIGN_OR_RETURN(const assets::LoadedAsset loaded, cache.LoadModel(model.asset()));
  RETURN_IF_ERROR(CheckVariant(*loaded.model, model.variant()));
  Drawable drawable;
  ASSIGN_OR_RETURN(drawable.model, DrawnOf(model, loaded.model, cache));
  drawable.up_unused = model.up() != v1::UP_AXIS_UNSPECIFIED && loaded.model->declares_up;
  drawable.unit_unused = model.unit() != v1::LENGTH_UNIT_UNSPECIFIED && loaded.model->declares_unit;
  drawable.TakeCommonFields(model);
  drawable.variant = model.variant();
  if (!model.materials().empty()) {
    ASSIGN_OR_RETURN(drawable.materials,
                     ModelMaterials::Build(*drawable.model, model.materials(), nullptr, cache));
  }

  if (model.has_part()) return drawable;
  drawable.scene = model.has_scene() ? model.scene() : loaded.model->default_scene;
  if (const size_t scenes = std::max<size_t>(1, loaded.model->scenes.size());
      drawable.scene >= scenes) {
    return wire::FieldError(
        v1::REASON_OUT_OF_RANGE, "scene",
        fmt::format("is {}; it must be below the number of the model's scenes, {}", drawable.scene,
                    scenes));
  }
  const auto shows = [&](size_t part) { return loaded.model->InScene(drawable.scene, part); };
  drawable.lights =
      (!model.has_lights() || model.lights()) && std::ranges::any_of(loaded.model->lights, shows);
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
