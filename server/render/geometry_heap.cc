#include "server/render/geometry_heap.h"

#include <glm/packing.hpp>

namespace scenecast::render {
namespace {

constexpr size_t kFewestTexels = 1 << 16;
// 1.6 GB. It holds one scene's max_geometry_bytes and its trails, and Mesa's software rasteriser
// allows no texture of 2 GB.
constexpr size_t kMostTexels = size_t{8192} * 12288;
// A large upload goes in parts of about this many texels, so that no more is held twice.
constexpr size_t kTexelsInAnUpload = 1 << 20;

// As foldNormal in tables.glsl, with 0 at 32767 so that the axes are exact.
uint32_t FoldNormal(const glm::vec3& normal) {
  glm::vec2 point =
      glm::vec2(normal) / (std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z));
  if (normal.z < 0)
    point = (1.0F - glm::abs(glm::vec2(point.y, point.x))) * (glm::step(0.0F, point) * 2.0F - 1.0F);
  const glm::uvec2 steps(glm::round((point + 1.0F) * 32767.0F));
  return steps.x | steps.y << 16;
}

// Writes texels one after another, as pull.glsl reads them.
class Writer {
 public:
  Writer(DataTexture& texture, size_t first) : texture_(texture), first_(first) {}

  size_t next() const { return first_ + texels_.size(); }

  batch::GeometryAddress Add(const assets::Geometry& geometry) {
    const auto vertices = static_cast<uint32_t>(next());
    for (size_t i = 0; i < geometry.positions.size(); ++i) {
      const glm::vec4 color = geometry.colors.empty() ? glm::vec4(1) : geometry.colors[i];
      Add({glm::floatBitsToUint(geometry.positions[i]), FoldNormal(geometry.normals[i])});
      Add({glm::floatBitsToUint(geometry.uvs.empty() ? glm::vec2(0) : geometry.uvs[i]),
           glm::packUnorm2x16({color.r, color.g}), glm::packUnorm2x16({color.b, color.a})});
      Add(glm::floatBitsToUint(geometry.tangents[i]));
    }
    const auto indices = static_cast<uint32_t>(4 * next());
    for (size_t i = 0; i < geometry.indices.size(); i += 4) {
      glm::uvec4 four(0);
      for (int k = 0; k < 4 && i + k < geometry.indices.size(); ++k)
        four[k] = geometry.indices[i + k];
      Add(vertices + 3U * four);
    }
    return {vertices, indices};
  }

  void Flush() {
    texture_.Write(first_, std::as_bytes(std::span(texels_)));
    first_ = next();
    texels_.clear();
  }

 private:
  void Add(const glm::uvec4& texel) {
    texels_.push_back(texel);
    if (texels_.size() == kTexelsInAnUpload) Flush();
  }

  DataTexture& texture_;
  size_t first_;
  std::vector<glm::uvec4> texels_;
};

}  // namespace

const GeometryHeap::Entry* GeometryHeap::Find(const assets::GeometryRef& geometry) const {
  const auto found = entries_.find(geometry.get());
  return found == entries_.end() || found->second.source.expired() ? nullptr : &found->second;
}

size_t GeometryHeap::LivingTexels() const {
  size_t texels = 0;
  for (const auto& [geometry, entry] : entries_) {
    if (const assets::GeometryRef source = entry.source.lock()) texels += assets::TexelsOf(*source);
  }
  return texels;
}

void GeometryHeap::Restart(size_t texels) {
  texture_.Allocate(std::clamp(texels, kFewestTexels, kMostTexels));
  used_ = 0;
  entries_ = {};
}

void GeometryHeap::Trim() {
  if (const size_t wanted = std::max(2 * LivingTexels(), kFewestTexels);
      texture_.capacity() > 4 * wanted)
    Restart(wanted);
}

std::vector<batch::GeometryAddress> GeometryHeap::Place(
    std::span<const assets::GeometryRef* const> geometries) {
  size_t missing = 0;
  for (const assets::GeometryRef* geometry : geometries) {
    if (Find(*geometry) == nullptr) missing += assets::TexelsOf(**geometry);
  }
  if (used_ + missing > texture_.capacity()) Restart(2 * (LivingTexels() + missing));

  std::vector<batch::GeometryAddress> addresses;
  addresses.reserve(geometries.size());
  Writer writer(texture_, used_);
  for (const assets::GeometryRef* geometry : geometries) {
    const Entry* entry = Find(*geometry);
    if (entry == nullptr)
      entry = &(entries_[geometry->get()] = {*geometry, writer.Add(**geometry)});
    addresses.push_back(entry->address);
  }
  writer.Flush();
  used_ = writer.next();
  return addresses;
}

}  // namespace scenecast::render
