#include "server/render/filament/geometry_heap.h"

namespace scenecast::render {
namespace {

constexpr size_t kFewestTexels = 1 << 16;
// 1.6 GB. It holds one scene's max_geometry_bytes and its trails, and Mesa's software rasteriser
// allows no texture of 2 GB.
constexpr size_t kMostTexels = size_t{8192} * 12288;

// With room for what changes, so that moving to a new heap is rare.
size_t CapacityFor(size_t texels) {
  return std::clamp(texels + texels / 16 + std::min<size_t>(texels / 4, 1 << 19), kFewestTexels,
                    kMostTexels);
}

}  // namespace

GeometryHeap::GeometryHeap(Engine& engine, size_t texels) : texture_(engine, 8192) {
  texture_.Allocate(texels);
}

size_t GeometryHeap::Missing(Geometries geometries) const {
  size_t texels = 0;
  for (const assets::GeometryRef* geometry : geometries) {
    const auto found = entries_.find(assets::FamilyOf(*geometry).get());
    if (found == entries_.end() || found->second.family.expired())
      texels += assets::TexelsOf(**geometry);
  }
  return texels;
}

void GeometryHeap::Reclaim() {
  absl::erase_if(entries_, [](const auto& entry) { return entry.second.family.expired(); });
  used_ = 0;
  for (const auto& [family, entry] : entries_) used_ = std::max(used_, entry.base + entry.texels);
}

bool GeometryHeap::Wasteful(uint64_t scene_bytes) const {
  size_t living = 0;
  for (const auto& [family, entry] : entries_) living += entry.family.expired() ? 0 : entry.texels;
  return texture_.capacity() > 4 * CapacityFor(std::max(living, scene_bytes / kTexelBytes));
}

std::vector<batch::GeometryAddress> GeometryHeap::Place(Geometries geometries,
                                                        UploadBudget& budget) {
  std::vector<batch::GeometryAddress> addresses;
  addresses.reserve(geometries.size());
  HeapWriter writer(texture_);
  for (const assets::GeometryRef* reference : geometries) {
    const assets::Geometry& geometry = **reference;
    const std::shared_ptr<const void> family = assets::FamilyOf(*reference);
    Entry& entry = entries_[family.get()];
    if (entry.family.expired()) {
      entry = {.family = family,
               .base = used_,
               .texels = assets::TexelsOf(geometry),
               .stamps = geometry.stamps};
      used_ += entry.texels;
    }
    Fill(geometry, entry, writer, budget);
    addresses.push_back(HeapWriter::AddressOf(geometry, entry.base));
  }
  return addresses;
}

void GeometryHeap::Fill(const assets::Geometry& geometry, Entry& entry, HeapWriter& writer,
                        UploadBudget& budget) {
  // A rewrite does not wait for the budget, since the next may come before it has ended.
  for (size_t page = 0; page < entry.stamps.size(); ++page) {
    const size_t first = page * assets::Geometry::kVerticesInAPage;
    if (std::exchange(entry.stamps[page], geometry.stamps[page]) != geometry.stamps[page] &&
        first < entry.vertices)
      writer.WriteVertices(geometry, entry.base, first,
                           std::min(first + assets::Geometry::kVerticesInAPage, entry.vertices));
  }
  constexpr size_t kStep = kUploadStepBytes / kTexelBytes;
  const size_t each = 3 + ExtraTexelsOfAVertex(geometry);
  const auto left = [&] { return entry.texels - entry.vertices * each - entry.index_texels; };
  while (left() > 0 && budget.Allows(left() * kTexelBytes)) {
    if (const size_t first = entry.vertices; first < geometry.positions.size()) {
      entry.vertices = std::min(first + kStep / each + 1, geometry.positions.size());
      writer.WriteVertices(geometry, entry.base, first, entry.vertices);
    } else {
      const size_t done =
          std::exchange(entry.index_texels, entry.index_texels + std::min(kStep, left()));
      writer.WriteIndexTexels(geometry, entry.base, done, entry.index_texels);
    }
  }
}

void GeometryHeaps::Choose(Geometries geometries, uint64_t scene_bytes, UploadBudget& budget,
                           Ref& heap) {
  size_t least = heap == nullptr ? SIZE_MAX : heap->Missing(geometries);
  if (least == 0) return;
  if (heap != nullptr && least > heap->room()) heap->Reclaim();
  if (heap != nullptr && least > heap->room()) {
    heap = nullptr;
    least = SIZE_MAX;
  }
  std::erase_if(heaps_, [](const auto& other) { return other.expired(); });
  for (const auto& entry : heaps_) {
    const Ref other = entry.lock();
    if (other == heap) continue;
    const size_t missing = other->Missing(geometries);
    if (missing >= least || missing > other->room()) continue;
    least = missing;
    heap = other;
  }
  if (heap != nullptr) return;
  size_t texels = 0;
  for (const assets::GeometryRef* geometry : geometries) texels += assets::TexelsOf(**geometry);
  const size_t capacity = CapacityFor(std::max(texels, scene_bytes / kTexelBytes));
  if (budget.Makes(capacity * kTexelBytes,
                   [&] { heap = std::make_shared<GeometryHeap>(engine_, capacity); }))
    heaps_.push_back(heap);
}

}  // namespace scenecast::render
