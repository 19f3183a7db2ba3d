#include "server/batch/items/section_caps.h"

#include <fmt/format.h>

#include "server/assets/geometry/slice.h"
#include "server/batch/items/deformation.h"

namespace scenecast::batch {
namespace {

constexpr size_t kMostKeptTriangles = 200'000;
// Of a mesh's own colour, so that a cut stands out.
constexpr float kCapShade = 0.35F;

bool TakesCaps(const ItemStore& store, Slot slot) {
  const ItemKind& kind = store[slot].kind;
  if (kind.role != Role::kSurface || kind.cap || kind.ghost || (*kind.geometry)->strokes() ||
      store.table().FacesCamera(slot))
    return false;
  // Nothing says where a shader or the wind puts the vertices.
  const assets::Surface& surface = store.palette()[kind.material];
  return surface.shader.reach == 0 && !(*kind.geometry)->sways &&
         surface.blend_mode == assets::BlendMode::kNormal;
}

// It lies in the first plane, and the others cut it. Null for none.
assets::GeometryRef CapGeometry(std::span<const glm::vec3> positions,
                                const assets::Geometry& source,
                                std::span<const glm::dvec4> planes) {
  const double slack =
      2e-6 * (glm::length(source.bounds.half_size()) + glm::length(source.bounds.center()) / 8);
  if (!std::isfinite(planes[0].w)) return nullptr;
  assets::Geometry cap;
  for (assets::ConvexPolygon& piece : assets::CapOf(positions, source.indices, planes[0], slack)) {
    for (const glm::dvec4& plane : planes.subspan(1))
      piece = assets::ClipPolygon(piece, plane - glm::dvec4(0, 0, 0, slack));
    const auto first = static_cast<uint32_t>(cap.positions.size());
    cap.positions.insert(cap.positions.end(), piece.begin(), piece.end());
    for (uint32_t i = 2; i < piece.size(); ++i)
      cap.indices.insert(cap.indices.end(), {first, first + i - 1, first + i});
  }
  if (cap.indices.empty()) return nullptr;
  cap.normals.assign(cap.positions.size(), planes[0]);
  return assets::Finish(std::move(cap)).value_or(nullptr);
}

// All but its geometry and its material.
DrawItem CapItemOf(const ItemStore& store, Slot source, const scene::Section& section) {
  DrawItem item{store[source].kind, store.table().EyeFromItem(source, glm::dvec3(0))};
  const assets::Surface& surface = store.palette()[item.kind.material];
  item.kind.cap = true;
  item.kind.framed = item.kind.box = item.kind.deformed = item.kind.double_sided = false;
  item.tint = store.table().TintOf(source);
  item.tint *= glm::vec4(glm::vec3(surface.base_color) * kCapShade,
                         surface.alpha == assets::Alpha::kIgnored ? 1 : surface.base_color.a);
  if (surface.transmits()) item.tint.a *= 1 - surface.more.transmission / 2;
  item.kind.casts_shadows = item.kind.casts_shadows && item.tint.a == 1;
  if (section.cap_color.a > 0) item.tint = {glm::vec3(section.cap_color), item.tint.a};
  item.fog = store.table().IsFogged(source);
  item.owner = source;
  return item;
}

// Where solids overlap, their caps lie in one plane. The smaller is given a place above the larger.
template <typename Caps>
void Stack(Caps& caps) {
  constexpr size_t kMostBelow = 2048;
  constexpr uint32_t kHighest = 31;
  std::ranges::sort(caps, {}, [](const auto& cap) {
    return std::tuple(cap.key.second, -glm::length(cap.bounds.half_size()), cap.item.kind.rank);
  });
  for (size_t i = 0, first = 0; i < caps.size(); ++i) {
    if (caps[i].key.second != caps[first].key.second) first = i;
    const assets::Bounds& bounds = caps[i].bounds;
    const double slack = 1e-4 * glm::length(bounds.half_size());
    for (size_t below = first; below < std::min(i, first + kMostBelow); ++below) {
      const assets::Bounds& other = caps[below].bounds;
      if (glm::all(glm::lessThan(glm::max(bounds.min, other.min),
                                 glm::min(bounds.max, other.max) + slack)))
        caps[i].item.detail =
            std::min(std::max(caps[below].item.detail + 1, caps[i].item.detail), kHighest);
    }
  }
}

}  // namespace

Cutting CuttingOf(std::span<const scene::Section> sections, const glm::dvec3& origin,
                  const glm::dvec3& center, const glm::dvec3& half_size, double slack) {
  Cutting cutting = Cutting::kKept;
  for (const scene::Section& section : sections) {
    const double height = glm::dot(section.From(origin), glm::dvec4(center, 1));
    const double reach = glm::dot(glm::abs(section.normal), half_size);
    if (height + reach <= slack) continue;
    if (height - reach >= -slack) return Cutting::kRemoved;
    cutting = Cutting::kCut;
  }
  return cutting;
}

struct SectionCaps::Wanted {
  std::pair<Slot, size_t> key;
  assets::GeometryRef geometry;
  DrawItem item;
  assets::Bounds bounds;
};

assets::GeometryRef SectionCaps::GeometryFor(const ItemStore& store, Slot source, size_t section) {
  const ItemKind& kind = store[source].kind;
  const assets::GeometryRef& geometry = *kind.geometry;
  const glm::dmat4 world_from_item = store.table().EyeFromItem(source, glm::dvec3(0));
  std::vector<glm::dvec4> planes;
  for (const scene::Section& each : sections_) {
    const glm::dvec4 plane = each.From(glm::dvec3(0)) * world_from_item;
    planes.push_back(plane / glm::length(glm::dvec3(plane)));
  }
  std::swap(planes[0], planes[section]);
  if (kind.deformed)
    return CapGeometry(PositionsOf(*geometry, true, store.table(), source), *geometry, planes);

  std::string key = fmt::format("{} ", static_cast<const void*>(geometry.get()));
  key.append(reinterpret_cast<const char*>(planes.data()), planes.size() * sizeof(planes[0]));
  Sliced& slicing = sliced_[0][key];
  if (!slicing.source.expired()) return slicing.cap;
  const auto older = sliced_[1].find(key);
  slicing = older != sliced_[1].end() && !older->second.source.expired()
                ? older->second
                : Sliced{geometry, CapGeometry(geometry->positions, *geometry, planes)};
  sliced_triangles_ += 32 + (slicing.cap == nullptr ? 0 : slicing.cap->triangles());
  return slicing.cap;
}

std::vector<SectionCaps::Wanted> SectionCaps::FindWanted(ItemStore& store) {
  static const auto kCapSurface = std::make_shared<const assets::Surface>();
  std::vector<Wanted> wanted;
  const auto add = [&](Slot slot, size_t section) {
    assets::GeometryRef geometry = GeometryFor(store, slot, section);
    if (geometry == nullptr) return;
    Wanted& cap = wanted.emplace_back(
        Wanted{{slot, section}, std::move(geometry), CapItemOf(store, slot, sections_[section])});
    cap.item.kind.material = store.palette().Find("", kCapSurface);
    cap.bounds.Add(cap.geometry->bounds, cap.item.world_from_item);
  };
  for (const auto& [cell, chunk] : store.chunks()) {
    const auto is_cut = [&, &chunk = chunk](std::span<const scene::Section> by,
                                            const glm::dvec3& center, const glm::dvec3& half) {
      return CuttingOf(by, chunk.origin, center, half, chunk.slack()) == Cutting::kCut;
    };
    if (!is_cut(sections_, chunk.bounds.center(), chunk.bounds.half_size())) continue;
    for (const Slot slot : chunk.slots) {
      const StoredItem& item = store[slot];
      if (!is_cut(sections_, item.center, item.half_size) || !TakesCaps(store, slot)) continue;
      for (size_t i = 0; i < sections_.size(); ++i) {
        if (is_cut({&sections_[i], 1}, item.center, item.half_size)) add(slot, i);
      }
    }
  }
  return wanted;
}

void SectionCaps::Update(std::span<const scene::Section> sections, ItemStore& store) {
  if (std::ranges::equal(sections, sections_) &&
      (sections.empty() || updated_at_ == store.changes().end()))
    return;
  sections_.assign(sections.begin(), sections.end());
  if (sliced_triangles_ > kMostKeptTriangles) {
    sliced_[1] = std::exchange(sliced_[0], {});
    sliced_triangles_ = 0;
  }
  std::vector<Wanted> wanted = sections.empty() ? std::vector<Wanted>() : FindWanted(store);
  Stack(wanted);
  absl::flat_hash_set<std::pair<Slot, size_t>> keys;
  for (Wanted& each : wanted) {
    keys.insert(each.key);
    Cap& cap = caps_[each.key];
    if (cap.slot == kNoSlot) cap.slot = store.Add();
    each.item.kind.geometry = &cap.geometry;
    const bool same = std::exchange(cap.geometry, each.geometry) == each.geometry &&
                      store[cap.slot].kind.node == each.item.kind.node;
    same ? store.Restyle(cap.slot, each.item) : store.Show(cap.slot, each.item);
  }
  absl::erase_if(caps_, [&](const auto& entry) {
    if (!keys.contains(entry.first)) store.Remove(entry.second.slot);
    return !keys.contains(entry.first);
  });
  store.Settle();
  updated_at_ = store.changes().end();
}

Slot SectionCaps::SourceOf(Slot slot) const {
  const auto found =
      std::ranges::find(caps_, slot, [](const auto& entry) { return entry.second.slot; });
  return found == caps_.end() ? slot : found->first.first;
}

}  // namespace scenecast::batch
