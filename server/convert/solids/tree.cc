#include "server/convert/solids/tree.h"

#include <algorithm>

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>

#include "server/assets/bounds.h"
#include "server/convert/solids/shapes.h"
#include "wire/shapes/tessellation.h"

namespace scenecast::convert {
namespace {

using google::protobuf::FieldDescriptor;

glm::dmat4 ParentFromSolid(const v1::Solid& solid) {
  const auto vector = [](const v1::Vec3& v) { return glm::dvec3(v.x(), v.y(), v.z()); };
  return glm::scale(glm::translate(glm::dmat4(1), vector(solid.position())) *
                        glm::mat4_cast(wire::RotationOf(solid.rotation())),
                    solid.has_scale() ? vector(solid.scale()) : glm::dvec3(1));
}

// Of the fields from `segments` to `box_uvs`, it gives `solid` those of `outer` that it lacks.
void Inherit(const v1::Solid& outer, v1::Solid& solid) {
  const auto& reflection = *v1::Solid::GetReflection();
  v1::Solid passed = outer;
  for (int i = 0; i < v1::Solid::descriptor()->field_count(); ++i) {
    const FieldDescriptor* field = v1::Solid::descriptor()->field(i);
    if (field->number() < v1::Solid::kSegmentsFieldNumber ||
        field->number() > v1::Solid::kBoxUvsFieldNumber || reflection.HasField(solid, field))
      reflection.ClearField(&passed, field);
  }
  solid.MergeFrom(passed);
}

v1::Shape FinishOf(const v1::Solid& solid) {
  v1::Shape finish;
  if (solid.has_color()) *finish.mutable_color() = solid.color();
  if (solid.has_emissive()) finish.set_emissive(solid.emissive());
  if (solid.has_emissive_color()) *finish.mutable_emissive_color() = solid.emissive_color();
  if (solid.has_roughness()) finish.set_roughness(solid.roughness());
  if (solid.has_specular()) finish.set_specular(solid.specular());
  if (solid.has_grain()) finish.set_grain(solid.grain());
  if (solid.has_relief()) finish.set_relief(solid.relief());
  if (solid.has_layer()) finish.set_layer(solid.layer());
  // Its vertices' own colours need a place too.
  if (!solid.has_color() && !solid.triangles().colors().empty()) {
    finish.mutable_color()->set_r(1);
    finish.mutable_color()->set_g(1);
    finish.mutable_color()->set_b(1);
  }
  return finish;
}

class TreeReader {
 public:
  TreeReader(const Input& input, SolidTree& tree) : input_(input), tree_(tree) {}

  struct Place {
    std::string field;
    glm::dmat4 root_from_solid{1};
    bool cut_away = false;
  };

  // Returns a box that the result lies in.
  assets::Bounds Read(v1::Solid solid, const Place& place, SolidTree::Node& node) {
    // In the order of Boolean.
    const std::array lists = {solid.mutable_union_(), solid.mutable_subtract(),
                              solid.mutable_intersect()};
    constexpr std::array kNames = {"union", "subtract", "intersect"};
    const auto given = [](const auto* list) { return !list->empty(); };
    const bool has_shape = solid.shape_case() != v1::Solid::SHAPE_NOT_SET;
    if (const auto kinds = std::ranges::count_if(lists, given) + (has_shape ? 1 : 0); kinds != 1) {
      RefuseField(place.field,
                  fmt::format("{}; give one of union, subtract, intersect, box, sphere, cylinder, "
                              "cone, capsule, torus, extrude, revolve, triangles and model",
                              kinds == 0 ? "is empty" : "is several things at once"));
    }
    if (has_shape) return ReadShape(solid, place, node);
    if (solid.bevel() > 0)
      RefuseField(place.field + ".bevel", "is set on a boolean; give it to the shapes inside");
    const size_t kind = std::ranges::find_if(lists, given) - lists.begin();
    node.operation = static_cast<Boolean>(kind);
    google::protobuf::RepeatedPtrField<v1::Solid> operands;
    operands.Swap(lists[kind]);
    assets::Bounds bounds;
    for (int i = 0; i < operands.size(); ++i) {
      const bool cuts = node.operation == Boolean::kSubtract && i > 0;
      const Place inner{fmt::format("{}.{}[{}]", place.field, kNames[kind], i),
                        place.root_from_solid * ParentFromSolid(operands[i]),
                        place.cut_away != cuts};
      Inherit(solid, operands[i]);
      const assets::Bounds own = Read(std::move(operands[i]), inner, node.operands.emplace_back());
      if (node.operation == Boolean::kIntersect && i > 0) {
        bounds = {glm::max(bounds.min, own.min), glm::min(bounds.max, own.max)};
      } else if (!cuts) {
        bounds = {glm::min(bounds.min, own.min), glm::max(bounds.max, own.max)};
      }
    }
    return bounds;
  }

 private:
  assets::Bounds ReadShape(const v1::Solid& solid, const Place& place, SolidTree::Node& node) {
    const size_t first = tree_.faces.size();
    Polyhedron surface = AddShape(solid, place.field, input_, tree_.faces);
    assets::Bounds bounds;
    for (glm::dvec3& point : surface.points) {
      bounds.Add(point = place.root_from_solid * glm::dvec4(point, 1));
      // Scales multiply, level by level.
      if (!(glm::length(point) <= 1e12))
        RefuseField(place.field, "reaches more than 1e12 metres from the origin");
    }
    const glm::dmat3 for_normals = glm::transpose(glm::inverse(glm::dmat3(place.root_from_solid)));
    for (size_t i = first; i < tree_.faces.size(); ++i) {
      for (FaceCorner& corner : tree_.faces[i]) {
        corner.position = place.root_from_solid * glm::dvec4(corner.position, 1);
        corner.normal = for_normals * corner.normal;
        if (const double length = glm::length(corner.normal); length > 0)
          corner.normal /= place.cut_away ? -length : length;
      }
    }
    node.shape = tree_.shapes.size();
    tree_.shapes.push_back({.field = FieldOfShape(solid, place.field),
                            .surface = std::move(surface),
                            .root_from_shape = place.root_from_solid,
                            .raw = solid.has_triangles() || solid.has_model(),
                            .end_of_faces = tree_.faces.size(),
                            .finish = FinishOf(solid),
                            .box_uvs = solid.box_uvs()});
    return bounds;
  }

  const Input& input_;
  SolidTree& tree_;
};

}  // namespace

SolidTree ReadTree(const v1::Solid& solid, const Input& input) {
  SolidTree tree{.faces = FaceList(input.limits), .mesh_from_solid = ParentFromSolid(solid)};
  const assets::Bounds bounds = TreeReader(input, tree).Read(solid, {"solid"}, tree.root);
  const glm::dvec3 reach = glm::max(glm::abs(bounds.min), glm::abs(bounds.max));
  tree.tolerance = 4e-7 * std::max({reach.x, reach.y, reach.z});
  return tree;
}

}  // namespace scenecast::convert
