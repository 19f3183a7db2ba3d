#include "server/render/gpu_geometry.h"

#include <geometry/SurfaceOrientation.h>
#include <glm/gtc/packing.hpp>

namespace scenecast::render {
namespace {

namespace math = filament::math;

// Every geometry has every attribute, so any material can draw it.
struct Vertex {
  glm::vec3 position;
  math::short4 orientation;
  glm::vec2 uv;
  glm::u16vec4 color;
};

std::vector<Vertex> Interleave(const assets::Geometry& geometry) {
  std::vector<Vertex> vertices(geometry.positions.size());
  for (size_t i = 0; i < vertices.size(); ++i) {
    vertices[i].position = geometry.positions[i];
    vertices[i].uv = geometry.uvs.empty() ? glm::vec2(0) : geometry.uvs[i];
    vertices[i].color =
        glm::packUnorm<uint16_t>(geometry.colors.empty() ? glm::vec4(1) : geometry.colors[i]);
  }
  const std::unique_ptr<filament::geometry::SurfaceOrientation> orientation(
      filament::geometry::SurfaceOrientation::Builder()
          .vertexCount(vertices.size())
          .normals(reinterpret_cast<const math::float3*>(geometry.normals.data()))
          .tangents(reinterpret_cast<const math::float4*>(geometry.tangents.data()))
          .build());
  orientation->getQuats(&vertices[0].orientation, vertices.size(), sizeof(Vertex));
  return vertices;
}

}  // namespace

GpuGeometry::GpuGeometry(Engine& engine, const std::shared_ptr<const assets::Geometry>& geometry)
    : reservation(engine.Reserve(assets::kGeometryObjects)) {
  using Attribute = filament::VertexAttribute;
  using Type = filament::VertexBuffer::AttributeType;
  const auto data = std::make_shared<const std::vector<Vertex>>(Interleave(*geometry));
  vertices = engine.Own(
      filament::VertexBuffer::Builder()
          .vertexCount(data->size())
          .bufferCount(1)
          .attribute(Attribute::POSITION, 0, Type::FLOAT3, offsetof(Vertex, position),
                     sizeof(Vertex))
          .attribute(Attribute::TANGENTS, 0, Type::SHORT4, offsetof(Vertex, orientation),
                     sizeof(Vertex))
          .attribute(Attribute::UV0, 0, Type::FLOAT2, offsetof(Vertex, uv), sizeof(Vertex))
          .attribute(Attribute::COLOR, 0, Type::USHORT4, offsetof(Vertex, color), sizeof(Vertex))
          .normalized(Attribute::TANGENTS)
          .normalized(Attribute::COLOR)
          .build(*engine));
  vertices->setBufferAt(*engine, 0, Lend(*data, data));
  indices = engine.Own(filament::IndexBuffer::Builder()
                           .indexCount(geometry->indices.size())
                           .bufferType(filament::IndexBuffer::IndexType::UINT)
                           .build(*engine));
  indices->setBuffer(*engine, Lend(geometry->indices, geometry));
}

}  // namespace scenecast::render
