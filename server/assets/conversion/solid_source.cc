#include "server/assets/conversion/solid_source.h"

#include <fmt/format.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "wire/protocol/digest.h"
#include "wire/status/status_macros.h"

namespace scenecast::assets {
namespace {

absl::Status VisitSolidsAt(const v1::Solid& solid, const std::string& field, uint64_t depth,
                           const SolidVisitor& visit) {
  RETURN_IF_ERROR(visit(solid, field, depth));
  for (const auto& [name, list] :
       {std::pair("union", &solid.union_()), std::pair("subtract", &solid.subtract()),
        std::pair("intersect", &solid.intersect())}) {
    for (int i = 0; i < list->size(); ++i) {
      RETURN_IF_ERROR(
          VisitSolidsAt(list->Get(i), fmt::format("{}.{}[{}]", field, name, i), depth + 1, visit));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status VisitSolids(const v1::Solid& solid, const std::string& field,
                         const SolidVisitor& visit) {
  return VisitSolidsAt(solid, field, 1, visit);
}

void ClearResults(v1::Solid& solid) {
  solid.clear_result();
  for (auto* list : {solid.mutable_union_(), solid.mutable_subtract(), solid.mutable_intersect()}) {
    for (v1::Solid& inner : *list) ClearResults(inner);
  }
}

std::string DigestOfSolid(v1::Solid solid) {
  ClearResults(solid);
  std::string bytes;
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream coded(&stream);
    // A model's files are a map.
    coded.SetSerializationDeterministic(true);
    solid.SerializeToCodedStream(&coded);
  }
  return wire::DigestOf(bytes);
}

v1::Triangles TrianglesAtRest(const Model& model) {
  v1::Triangles out;
  for (const Primitive& primitive : model.primitives) {
    const Geometry& geometry = *primitive.geometry;
    if (geometry.strokes() || !model.InScene(model.default_scene, primitive.part)) continue;
    const glm::dmat3 linear(primitive.model_from_primitive);
    const bool mirrored = glm::determinant(linear) < 0;
    const auto first = static_cast<uint32_t>(out.positions_size() / 3);
    for (size_t i = 0; i < geometry.indices.size(); ++i)
      out.add_indices(first + geometry.indices[mirrored ? i + 2 - 2 * (i % 3) : i]);
    const glm::dmat3 for_normals = glm::transpose(glm::inverse(linear));
    for (size_t i = 0; i < geometry.positions.size(); ++i) {
      const glm::vec3 point = primitive.model_from_primitive * glm::dvec4(geometry.positions[i], 1);
      const glm::vec3 normal = glm::normalize(for_normals * glm::dvec3(geometry.normals[i]));
      const glm::vec2 uv = geometry.uvs.empty() ? glm::vec2(0) : geometry.uvs[i];
      for (int axis = 0; axis < 3; ++axis) {
        out.add_positions(point[axis]);
        out.add_normals(normal[axis]);
        if (axis < 2) out.add_uvs(uv[axis]);
      }
    }
  }
  return out;
}

}  // namespace scenecast::assets
