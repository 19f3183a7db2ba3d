#include "server/batch/shadows/shadow_image_cache.h"

#include <absl/hash/hash.h>
#include <glm/gtc/matrix_inverse.hpp>

#include "server/assets/float_bits.h"
#include "server/batch/gather.h"
#include "server/batch/items/deformation.h"

namespace scenecast::batch {
namespace {

// Past this many under one shadow, drawing them is quicker than comparing them.
constexpr size_t kMostSideBySide = 16;

assets::Bounds WorldBoundsOf(const StoredItem& item) {
  const glm::dvec3 center = item.chunk->origin + glm::dvec3(item.center);
  return assets::Bounds{center - glm::dvec3(item.half_size), center + glm::dvec3(item.half_size)}
      .Grown(item.chunk->slack());
}

// Calls `visit` with each item that `wanted` takes, and the number of each box that it overlaps.
template <typename Wanted, typename Visit>
void ForEachItemIn(const assets::BoxTree& boxes, const ItemStore& store, const Wanted& wanted,
                   const Visit& visit) {
  if (boxes.bounds().empty()) return;
  for (const auto& [cell, chunk] : store.chunks()) {
    bool reached = false;
    boxes.ForEachOverlap(
        assets::Bounds{chunk.origin + chunk.bounds.min, chunk.origin + chunk.bounds.max}.Grown(
            chunk.slack()),
        [&](uint32_t) { reached = true; });
    for (size_t i = 0; reached && i < chunk.slots.size(); ++i) {
      const Slot slot = chunk.slots[i];
      if (wanted(slot))
        boxes.ForEachOverlap(WorldBoundsOf(store[slot]), [&](uint32_t box) { visit(slot, box); });
    }
  }
}

// That are the same for every camera.
bool HasTriangles(const ItemStore& store, Slot slot) {
  return !(*store[slot].kind.geometry)->strokes() && !store.table().FacesCamera(slot) &&
         !store[slot].kind.cap;
}

// In a shadow's space. Tiles that only touch do not.
bool OverlapInPlan(const assets::Bounds& a, const assets::Bounds& b) {
  const glm::dvec2 shared = glm::min(glm::min(glm::dvec2(a.max), glm::dvec2(b.max)), 0.5) -
                            glm::max(glm::max(glm::dvec2(a.min), glm::dvec2(b.min)), -0.5);
  return std::min(shared.x, shared.y) > 0.02;
}

// Whether all the triangles with those normals face the shadow, as those of terrain do.
bool FacesOneWay(const assets::Bounds& normals, const glm::dmat4& shadow_from_item) {
  const glm::dvec3 way = glm::inverse(glm::dmat3(shadow_from_item))[2];
  return std::abs(glm::dot(normals.center(), way)) > glm::dot(normals.half_size(), glm::abs(way));
}

ShadowMesh MeshOf(Slot slot, const glm::dmat4& shadow_from_origin, const glm::dvec3& origin,
                  const ItemStore& store) {
  const ItemKind& kind = store[slot].kind;
  const assets::Surface& surface = store.palette()[kind.material];
  ShadowMesh mesh{*kind.geometry, &surface,
                  shadow_from_origin * store.table().EyeFromItem(slot, origin),
                  kind.double_sided || surface.double_sided};
  if (kind.deformed)
    mesh.deformed = PositionsOf(*mesh.geometry, /*deformed=*/true, store.table(), slot);
  return mesh;
}

template <typename Value>
std::string_view RawBytesOf(std::span<const Value> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

size_t SignatureOf(const ShadowScene& scene) {
  size_t signature = absl::HashOf(scene.size.x, scene.size.y, scene.size.z, scene.start);
  if (const Silhouette* silhouette = scene.silhouette)
    signature =
        absl::HashOf(signature, silhouette->softness, silhouette->scale, silhouette->resolution);
  for (const auto* meshes : {&scene.receivers, &scene.casters}) {
    // Their order makes no difference.
    size_t sum = 0;
    for (const ShadowMesh& mesh : *meshes) {
      const assets::Surface& surface = *mesh.surface;
      sum += absl::HashOf(mesh.geometry.get(), RawBytesOf(std::span(&mesh.shadow_from_item, 1)),
                          RawBytesOf(std::span(mesh.deformed)), mesh.two_sided, surface.alpha,
                          surface.alpha_cutoff, surface.base_color.a,
                          surface.maps[assets::kBaseColorMap].image.get(), surface.texture_scale.x,
                          surface.texture_scale.y);
    }
    signature = absl::HashOf(signature, sum);
  }
  return signature;
}

}  // namespace

std::vector<Slot> ShadowImageCache::StaleShadows(ItemStore& store, uint32_t layer_mask) {
  absl::flat_hash_set<Slot> stale = store.TakeChangedShadows();
  const bool other_layers =
      ((std::exchange(layer_mask_, layer_mask) ^ layer_mask) & layers_near_) != 0;
  if (!any_draped_ && kept_.empty()) return {stale.begin(), stale.end()};
  const auto is_draped = [&](Slot slot) { return store[slot].kind.role == Role::kDrapedShadow; };
  const auto changes = other_layers ? std::nullopt : store.changes().Since(seen_);
  if (changes) {
    std::vector<assets::Bounds> boxes;
    for (const ChangeLog::Change& change : *changes) {
      if (change.may_cast_shadows) boxes.push_back(change.bounds);
    }
    ForEachItemIn(assets::BoxTree(boxes), store, is_draped,
                  [&](Slot slot, uint32_t) { stale.insert(slot); });
  } else {
    for (const auto& entry : kept_) stale.insert(entry.first);
    for (const auto& [cell, chunk] : store.chunks())
      std::ranges::copy_if(chunk.slots, std::inserter(stale, stale.end()), is_draped);
  }
  return {stale.begin(), stale.end()};
}

void ShadowImageCache::Update(ItemStore& store, uint32_t layer_mask) {
  std::vector<Slot> stale = StaleShadows(store, layer_mask);
  const auto is_draped = [&](Slot slot) {
    return store[slot].chunk != nullptr && store[slot].kind.role == Role::kDrapedShadow;
  };
  const auto draped =
      std::span(stale.begin(), std::partition(stale.begin(), stale.end(), is_draped));
  any_draped_ = any_draped_ || !draped.empty();
  std::vector<assets::Bounds> boxes;
  for (const Slot slot : draped) boxes.push_back(WorldBoundsOf(store[slot]));
  std::vector<absl::InlinedVector<Slot, 4>> near(stale.size());
  ForEachItemIn(
      assets::BoxTree(boxes), store,
      [&](Slot slot) { return store[slot].kind.role == Role::kSurface; },
      [&](Slot slot, uint32_t shadow) {
        if (store.table().OwnerOf(slot) == store.table().OwnerOf(stale[shadow])) return;
        layers_near_ |= store[slot].kind.layers;
        if ((store[slot].kind.layers & layer_mask) != 0) near[shadow].push_back(slot);
      });
  for (size_t i = 0; i < stale.size(); ++i) Refresh(stale[i], near[i], store);
  seen_ = store.changes().end();
  absl::erase_if(shapes_, [](const auto& entry) { return entry.second.geometry.use_count() == 1; });
}

const ShadowImageCache::Shape& ShadowImageCache::ShapeOf(const assets::GeometryRef& geometry) {
  const auto [entry, is_new] = shapes_.try_emplace(geometry.get());
  Shape& shape = entry->second;
  if (!is_new) return shape;
  shape.geometry = geometry;
  std::vector<assets::Bounds> runs;
  for (size_t i = 0; i < geometry->indices.size(); i += 3) {
    const auto corner = [&](size_t k) {
      return glm::dvec3(geometry->positions[geometry->indices[i + k]]);
    };
    if (i / 3 % ShadowMesh::kTrianglesInARun == 0) runs.emplace_back();
    for (size_t k = 0; k < 3; ++k) runs.back().Add(corner(k));
    const glm::dvec3 normal = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
    if (glm::length(normal) > 0) shape.normals.Add(glm::normalize(normal));
  }
  shape.runs = assets::BoxTree(runs);
  return shape;
}

void ShadowImageCache::AddReceivers(Slot shadow, std::span<const Slot> near,
                                    const glm::dmat4& shadow_from_origin, const glm::dvec3& origin,
                                    const ItemStore& store, ShadowScene& scene) {
  const SlotTable& table = store.table();
  // Half way from the caster's foot to the top of the box.
  const float start = scene.start.emplace(0.5F / FloatOf(table.DetailOf(shadow)));
  const double width = std::max(scene.size.x, scene.size.y);
  absl::InlinedVector<std::pair<Slot, assets::Bounds>, 4> under;
  bool layered = false;
  for (const Slot slot : near) {
    const StoredItem& item = store[slot];
    if ((item.kind.layers & table.ReceiversOf(shadow)) == 0) continue;
    // What stands beside the caster, as in a crowd, lies on no way down from it.
    const glm::dvec3 middle = item.chunk->origin - origin + glm::dvec3(item.center);
    if (((shadow_from_origin * glm::dvec4(middle, 1)).z > start &&
         glm::length(item.half_size) < width) ||
        !IsReceiver(store, slot) || !HasTriangles(store, slot))
      continue;
    const assets::GeometryRef& geometry = *item.kind.geometry;
    const glm::dmat4 shadow_from_item = shadow_from_origin * table.EyeFromItem(slot, origin);
    assets::Bounds bounds{glm::dvec3(-0.5), glm::dvec3(0.5)};
    if (!item.kind.deformed) (bounds = {}).Add(geometry->bounds, shadow_from_item);
    if (!bounds.Overlaps({glm::dvec3(-0.502), {0.5, 0.5, start}})) continue;
    layered = layered || item.kind.deformed || under.size() >= kMostSideBySide ||
              std::ranges::any_of(
                  under, [&](const auto& other) { return OverlapInPlan(bounds, other.second); }) ||
              !(item.kind.box || FacesOneWay(ShapeOf(geometry).normals, shadow_from_item));
    under.emplace_back(slot, bounds);
  }
  if (!layered && scene.silhouette == nullptr) return;
  for (const auto& [slot, bounds] : under) {
    ShadowMesh& mesh =
        scene.receivers.emplace_back(MeshOf(slot, shadow_from_origin, origin, store));
    if (mesh.deformed.empty()) mesh.runs = &ShapeOf(mesh.geometry).runs;
  }
}

void ShadowImageCache::Refresh(Slot shadow, std::span<const Slot> near, ItemStore& store) {
  const StoredItem& item = store[shadow];
  const bool shows = item.chunk != nullptr && IsShadow(item.kind.role);
  ShadowScene scene{.silhouette = store.SilhouetteOf(shadow)};
  if (shows) {
    const glm::dvec3 origin = item.chunk->origin;
    glm::dmat4 origin_from_shadow = store.table().EyeFromItem(shadow, origin);
    const bool box = item.kind.role == Role::kDrapedShadow;
    if (box)
      origin_from_shadow = {origin_from_shadow[2], origin_from_shadow[0], origin_from_shadow[1],
                            origin_from_shadow[3]};
    for (int axis = 0; axis < 3; ++axis)
      scene.size[axis] = static_cast<float>(glm::length(origin_from_shadow[axis]));
    const glm::dmat4 shadow_from_origin = glm::affineInverse(origin_from_shadow);
    if (box) AddReceivers(shadow, near, shadow_from_origin, origin, store, scene);
    for (size_t i = 0; scene.silhouette != nullptr && i < scene.silhouette->casters.size(); ++i) {
      const Slot slot = scene.silhouette->casters[i];
      const ItemKind& kind = store[slot].kind;
      if (store[slot].chunk != nullptr && kind.role == Role::kSurface && !kind.ghost &&
          HasTriangles(store, slot))
        scene.casters.push_back(MeshOf(slot, shadow_from_origin, origin, store));
    }
  }
  const bool needs_images = scene.silhouette != nullptr || !scene.receivers.empty();
  if (!needs_images && !kept_.contains(shadow)) return;

  Kept& kept = kept_[shadow];
  if (const size_t signature = SignatureOf(scene); signature != kept.signature) {
    store.table().Remove(kept.span);
    kept = {signature,
            needs_images ? store.table().AddSpan(DrawShadowImages(scene)) : SlotTable::Span()};
    for (const auto* meshes : {&scene.receivers, &scene.casters}) {
      for (const ShadowMesh& mesh : *meshes) kept.geometries.push_back(mesh.geometry);
    }
    drawn_ += needs_images ? 1 : 0;
    if (shows) store.NoteRecoloured(shadow);
  }
  if (shows) store.table().SetImages(shadow, kept.span.size > 0 ? kept.span.first : kNoSlot);
  if (!needs_images) kept_.erase(shadow);
}

}  // namespace scenecast::batch
