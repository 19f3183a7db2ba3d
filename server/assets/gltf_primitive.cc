#include "server/assets/gltf_primitive.h"

#include <numeric>

#include "server/assets/gltf_accessor.h"

namespace scenecast::assets {
namespace {

template <typename Vector>
absl::Status ReadAttribute(const tinygltf::Model& gltf, const tinygltf::Primitive& primitive,
                           const char* name, uint64_t vertices, std::vector<Vector>& values) {
  const auto found = primitive.attributes.find(name);
  if (found == primitive.attributes.end()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const uint64_t count, AccessorCount(gltf, found->second));
  if (count != vertices) {
    return absl::InvalidArgumentError(
        fmt::format("{} covers {} vertices; it must cover all {}", name, count, vertices));
  }
  ASSIGN_OR_RETURN(values, ReadVectors<Vector>(gltf, found->second));
  return absl::OkStatus();
}

std::vector<uint32_t> AsTriangleList(std::vector<uint32_t> indices, int mode) {
  if (mode == TINYGLTF_MODE_TRIANGLES) return indices;
  std::vector<uint32_t> list;
  for (size_t i = 0; i + 2 < indices.size(); ++i) {
    if (mode == TINYGLTF_MODE_TRIANGLE_FAN) {
      list.insert(list.end(), {indices[0], indices[i + 1], indices[i + 2]});
    } else {
      list.insert(list.end(), {indices[i], indices[i + 1 + i % 2], indices[i + 2 - i % 2]});
    }
  }
  return list;
}

template <typename Vector>
void Unweld(std::vector<Vector>& values, const std::vector<uint32_t>& indices) {
  if (values.empty()) return;
  std::vector<Vector> corners;
  corners.reserve(indices.size());
  for (const uint32_t index : indices) corners.push_back(values[index]);
  values = std::move(corners);
}

// glTF asks for flat shading where there are no normals, so no two faces may share a vertex.
void MakeFlat(Geometry& geometry) {
  // Finish reports an index that is out of range.
  if (std::ranges::max(geometry.indices) >= geometry.positions.size()) return;
  Unweld(geometry.positions, geometry.indices);
  Unweld(geometry.uvs, geometry.indices);
  Unweld(geometry.colors, geometry.indices);
  geometry.tangents.clear();
  geometry.indices.clear();
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Geometry>> ImportPrimitive(
    GltfDocument& document, const tinygltf::Primitive& primitive, const ImportServices& services) {
  const tinygltf::Model& gltf = document.gltf;
  if (primitive.mode < TINYGLTF_MODE_POINTS || primitive.mode > TINYGLTF_MODE_TRIANGLE_FAN) {
    return absl::InvalidArgumentError(fmt::format("mode is {}; it must be 0 to 6", primitive.mode));
  }
  if (primitive.mode < TINYGLTF_MODE_TRIANGLES || !primitive.attributes.contains("POSITION")) {
    document.warnings.insert("points, lines and primitives with no positions are not drawn");
    return nullptr;
  }
  if (!primitive.targets.empty()) document.warnings.insert("morph targets are not applied");

  ASSIGN_OR_RETURN(const uint64_t vertices,
                   AccessorCount(gltf, primitive.attributes.at("POSITION")));
  uint64_t listed = vertices;
  if (primitive.indices >= 0) {
    ASSIGN_OR_RETURN(listed, AccessorCount(gltf, primitive.indices));
  }
  if (listed < 3) return absl::InvalidArgumentError("it has fewer than 3 corners");
  const uint64_t corners = primitive.mode == TINYGLTF_MODE_TRIANGLES ? listed : (listed - 2) * 3;
  RETURN_IF_ERROR(
      CheckLimit(services.limits, &Limits::max_triangles, corners / 3, "triangles in the model"));
  const bool flat = !primitive.attributes.contains("NORMAL");
  Geometry geometry;
  ASSIGN_OR_RETURN(geometry.lease, services.memory.Reserve(GeometryBytes(
                                       flat ? std::max(vertices, corners) : vertices, corners)));

  RETURN_IF_ERROR(ReadAttribute(gltf, primitive, "POSITION", vertices, geometry.positions));
  RETURN_IF_ERROR(ReadAttribute(gltf, primitive, "NORMAL", vertices, geometry.normals));
  RETURN_IF_ERROR(ReadAttribute(gltf, primitive, "TANGENT", vertices, geometry.tangents));
  RETURN_IF_ERROR(ReadAttribute(gltf, primitive, "TEXCOORD_0", vertices, geometry.uvs));
  RETURN_IF_ERROR(ReadAttribute(gltf, primitive, "COLOR_0", vertices, geometry.colors));
  if (primitive.indices >= 0) {
    ASSIGN_OR_RETURN(geometry.indices, ReadIndices(gltf, primitive.indices));
  } else {
    geometry.indices.resize(vertices);
    std::iota(geometry.indices.begin(), geometry.indices.end(), 0);
  }
  geometry.indices = AsTriangleList(std::move(geometry.indices), primitive.mode);
  if (flat) MakeFlat(geometry);
  return Finish(std::move(geometry));
}

}  // namespace scenecast::assets
