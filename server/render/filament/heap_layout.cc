#include "server/render/filament/heap_layout.h"

#include <glm/gtc/packing.hpp>

#include "server/assets/float_bits.h"
#include "server/render/filament/upload_budget.h"

namespace scenecast::render {
namespace {

using assets::Geometry;

uint32_t Pack(float low, float high) { return glm::packUnorm2x16({low, high}); }

// As foldNormal in tables.glsl, with 0 at 32767 so that the axes are exact.
uint32_t FoldNormal(const glm::vec3& normal) {
  glm::vec2 point =
      glm::vec2(normal) / (std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z));
  if (normal.z < 0)
    point = (1.0F - glm::abs(glm::vec2(point.y, point.x))) * (glm::step(0.0F, point) * 2.0F - 1.0F);
  const glm::uvec2 steps((point + 1.0F) * 32767.0F + 0.5F);
  return steps.x | steps.y << 16;
}

glm::vec2 UvOf(const Geometry& geometry, size_t i) {
  return geometry.uvs.empty() ? glm::vec2(0) : geometry.uvs[i];
}

void AddExtras(const Geometry& geometry, size_t i, std::vector<glm::uvec4>& texels) {
  if (geometry.has_finish_texels()) {
    const assets::VertexFinish finish =
        geometry.finishes.empty() ? assets::VertexFinish() : geometry.finishes[i];
    texels.emplace_back(
        BitsOf(geometry.uvs2.empty() ? UvOf(geometry, i) : geometry.uvs2[i]),
        Pack(finish.roughness, 0) | glm::packUnorm4x8({0, 0, finish.specular, finish.thickness}),
        Pack(finish.grain, finish.relief));
    texels.emplace_back(BitsOf(finish.emissive), finish.layer |
                                                     uint32_t{glm::packUnorm1x8(finish.sky)} << 8 |
                                                     Pack(0, finish.wind));
    // They take the place of the finish and of the emitted light.
    for (int k = 0; k < 4 && !geometry.more_uvs.empty(); ++k)
      texels[texels.size() - 2 + k / 2][(k + 2) % 4] = BitsOf(geometry.more_uvs[i][k]);
  }
  const size_t each = geometry.influences_each();
  for (size_t k = 0; k < each; ++k) {
    if (k % 4 == 0) texels.emplace_back(0);
    const assets::Influence& influence = geometry.influences[i * each + k];
    texels.back()[static_cast<int>(k % 4)] = influence.joint | Pack(0, influence.weight);
  }
  for (const assets::MorphTarget& target : geometry.morph_targets) {
    const glm::vec3 turn = target.normals.empty() ? glm::vec3(0) : target.normals[i];
    texels.emplace_back(BitsOf(target.positions[i]), glm::packSnorm3x10_1x2({turn / 2.0F, 0}));
    if (!target.tangents.empty()) texels.emplace_back(BitsOf(target.tangents[i]), 0);
  }
}

// The texel of a corner's vertex. For a line or a point, the top bits say which corner of its quad
// it is.
uint32_t IndexWord(const Geometry& geometry, size_t base, size_t corner) {
  if (!geometry.strokes()) return base + size_t{3} * geometry.indices[corner];
  // A line's end, and its side. Corners three apart are at opposite ends.
  constexpr std::array<uint32_t, 6> kCorners = {2, 0, 1, 1, 3, 2};
  const uint32_t place = kCorners.at(corner % 6);
  const bool line = geometry.topology == assets::Topology::kLines;
  const uint32_t vertex = geometry.indices[line ? corner / 6 * 2 + (place & 1) : corner / 6];
  return (base + size_t{3} * vertex) | place << 27 | (corner % 6 >= 3 ? 1U : 0U) << 29 |
         (line ? 1U : 2U) << 30;
}

}  // namespace

batch::GeometryAddress HeapWriter::AddressOf(const Geometry& geometry, size_t base) {
  const size_t indices = base + (3 + ExtraTexelsOfAVertex(geometry)) * geometry.positions.size();
  return {static_cast<uint32_t>(base), static_cast<uint32_t>(4 * indices)};
}

void HeapWriter::WriteVertices(const Geometry& geometry, size_t base, size_t first, size_t end) {
  const size_t extras = base + 3 * geometry.positions.size();
  const size_t each = ExtraTexelsOfAVertex(geometry);
  const uint32_t layout = (geometry.has_finish_texels() ? 2 : 0) |
                          (geometry.influences_each() + 3) / 4 << 2 |
                          (geometry.own_tangents ? 16 : 0) | (geometry.more_uvs.empty() ? 0 : 32) |
                          (geometry.mitred ? 64 : 0);
  Seek(base + 3 * first);
  for (size_t i = first; i < end; ++i) {
    const glm::vec4 color = geometry.colors.empty() ? glm::vec4(1) : geometry.colors[i];
    texels_.emplace_back(BitsOf(geometry.positions[i]), FoldNormal(geometry.normals[i]));
    texels_.emplace_back(BitsOf(UvOf(geometry, i)), Pack(color.r, color.g), Pack(color.b, color.a));
    texels_.emplace_back(FoldNormal(geometry.tangents[i]),
                         layout | (geometry.tangents[i].w < 0 ? 1 : 0), extras + i * each,
                         BitsOf(geometry.world_width > 0 ? -geometry.world_width : geometry.width));
  }
  if (each > 0) Seek(extras + first * each);
  for (size_t i = first; i < end && each > 0; ++i) AddExtras(geometry, i, texels_);
}

void HeapWriter::WriteIndexTexels(const Geometry& geometry, size_t base, size_t first, size_t end) {
  Seek(AddressOf(geometry, base).indices / 4 + first);
  const size_t corners = std::min(4 * end, 3 * geometry.triangles());
  for (size_t corner = 4 * first; corner < corners; ++corner) {
    if (corner % 4 == 0) texels_.emplace_back(0);
    texels_.back()[static_cast<int>(corner % 4)] = IndexWord(geometry, base, corner);
  }
}

void HeapWriter::Seek(size_t texel) {
  if (texel == first_ + texels_.size() && texels_.size() * sizeof(glm::uvec4) < kUploadStepBytes)
    return;
  Flush();
  first_ = texel;
}

void HeapWriter::Flush() {
  texture_.Write(first_, std::as_bytes(std::span(texels_)));
  texels_.clear();
}

}  // namespace scenecast::render
