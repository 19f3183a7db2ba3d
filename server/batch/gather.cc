#include "server/batch/gather.h"

#include <bit>

#include <absl/container/flat_hash_set.h>

#include "server/batch/items/section_caps.h"

namespace scenecast::batch {
namespace {

// Each floor that is told apart costs a draw if it has a texture of its own.
constexpr size_t kMostFloors = 32;
// Shadows look for their floor among this many of the widest blended surfaces.
constexpr size_t kMostBlendedFloors = 64;
// Fewer points share a draw with others, as quads. So do wider ones: OpenGL drops a point whose
// middle is out of view, and pull.glsl makes up for that only roughly.
constexpr size_t kFewestNativePoints = 1024;
constexpr float kWidestNativePoint = 4;

// The planes of a camera's frustum, relative to the camera.
class Frustum {
 public:
  enum Verdict { kInside, kPartly, kOutside };

  explicit Frustum(const CullView& view) {
    const scene::Camera& lens = view.viewpoint.lens;
    const glm::dvec2 half = lens.HalfExtentAt(0, view.size);
    const glm::dvec2 slope = lens.HalfExtentAt(1, view.size) - half;
    // What lies beyond a sun's map still tells which slabs are floors.
    const double far = view.sun ? HUGE_VAL : lens.far;
    const std::array<glm::dvec4, 6> inward = {{{0, 0, -1, -lens.near},
                                               {0, 0, 1, far},
                                               {1, 0, -slope.x, half.x},
                                               {-1, 0, -slope.x, half.x},
                                               {0, 1, -slope.y, half.y},
                                               {0, -1, -slope.y, half.y}}};
    for (size_t i = 0; i < planes_.size(); ++i) {
      const glm::dvec3 normal = view.viewpoint.rotation * glm::dvec3(inward[i]);
      planes_[i] = {normal, glm::abs(normal), inward[i].w};
    }
  }

  Verdict Judge(const glm::dvec3& center, const glm::dvec3& half_size) const {
    Verdict verdict = kInside;
    for (const Plane& plane : planes_) {
      const double distance = glm::dot(plane.normal, center) + plane.offset;
      const double reach = glm::dot(plane.magnitudes, half_size);
      if (distance < -reach) return kOutside;
      if (distance < reach) verdict = kPartly;
    }
    return verdict;
  }

 private:
  struct Plane {
    glm::dvec3 normal;
    glm::dvec3 magnitudes;
    double offset;
  };

  std::array<Plane, 6> planes_{};
};

bool HasTranslucentMap(const assets::Surface& surface) {
  const auto& image = surface.maps[assets::kBaseColorMap].image;
  return image != nullptr && image->translucent;
}

bool IsUnevenAtlas(const assets::Surface& surface, const glm::uvec2& grid) {
  return std::ranges::any_of(surface.maps, [&](const assets::TextureMap& map) {
    if (map.image == nullptr || map.mipmaps == assets::Mipmaps::kNone) return false;
    const auto even = [](uint32_t texels, uint32_t frames) {
      return frames == 1 || (texels % frames == 0 && std::has_single_bit(texels / frames));
    };
    const image::Size size = map.image->bitmap.size;
    return !even(size.width, grid.x) || !even(size.height / map.layers, grid.y);
  });
}

Compositing CompositingOf(const StoredItem& stored, const assets::Surface& surface, bool faded) {
  const bool pinned = stored.kind.force_opaque;
  if (!pinned && surface.blend_mode == assets::BlendMode::kMultiply) return Compositing::kMultiply;
  if (!surface.depth_test || stored.kind.role == Role::kDecal) return Compositing::kBlend;

  const bool has_alpha = surface.base_color.a < 1 || HasTranslucentMap(surface) ||
                         (*stored.kind.geometry)->translucent;
  // Exporters mark solid surfaces as blended, and depth orders those better than sorting can.
  const bool blends = (surface.alpha != assets::Alpha::kIgnored && has_alpha) ||
                      (surface.alpha == assets::Alpha::kBlended &&
                       (surface.shader.code != nullptr || stored.kind.role != Role::kSurface));
  if (!pinned && (faded || surface.blend_mode != assets::BlendMode::kNormal || blends ||
                  surface.transmits())) {
    return Compositing::kBlend;
  }
  return surface.alpha_cutoff > 0 ? Compositing::kCutout : Compositing::kOpaque;
}

Shader ShaderOf(const assets::Geometry& geometry, const assets::Surface& surface, bool lit) {
  if (lit && surface.coated()) return Shader::kCoated;
  return geometry.rich() || surface.rich() ? Shader::kRich : Shader::kPlain;
}

class Gatherer {
 public:
  Gatherer(const ItemStore& store, const CullView& view, bool thrifty)
      : store_(store), view_(view), frustum_(view), thrifty_(thrifty) {}

  Gathered Run() && {
    for (const Seen& seen : VisibleChunks()) {
      for (const Slot slot : seen.chunk->slots) Consider(slot, seen);
    }
    PlaceSlabs();
    if (view_.casters) KeepCasters();
    LayShadowsOnBlendedFloors();
    return std::move(gathered_);
  }

 private:
  struct Seen {
    const Chunk* chunk;
    // The chunk's origin, relative to the camera.
    glm::dvec3 origin;
    // Covers the rounding of the items' bounds, and what shaders move.
    double slack;
    bool wholly;
    double distance;
  };
  // Relative to the camera.
  struct Box {
    glm::vec3 center{0};
    glm::vec3 half_size{0};

    bool z_up = false;

    // With the height in y.
    glm::vec3 Upright(const glm::vec3& v) const { return z_up ? glm::vec3(v.x, v.z, v.y) : v; }
    float top() const { return Upright(center + half_size).y; }
    float bottom() const { return Upright(center - half_size).y; }
    float width() const { return 2 * std::max(half_size.x, Upright(half_size).z); }
  };
  // An item that may be a floor.
  struct Slab : Box {
    VisibleItem item;
  };
  struct Blended : Box {
    // In the list of blended items.
    size_t index = 0;
  };

  // From near to far, with those of large things late, so that most pixels are shaded once.
  std::vector<Seen> VisibleChunks() const {
    std::vector<Seen> visible;
    for (const auto& [cell, chunk] : store_.chunks()) {
      const glm::dvec3 origin = chunk.origin - view_.viewpoint.position;
      const double slack = chunk.slack() + reach_;
      const auto verdict =
          frustum_.Judge(origin + chunk.bounds.center(), chunk.bounds.half_size() + slack);
      if (verdict == Frustum::kOutside) continue;
      visible.push_back({&chunk, origin, slack, verdict == Frustum::kInside,
                         glm::length(origin + chunk.width / 2) + chunk.width});
    }
    std::ranges::sort(visible, {}, [](const Seen& seen) {
      const Chunk& chunk = *seen.chunk;
      return std::tie(seen.distance, chunk.origin.x, chunk.origin.y, chunk.origin.z, chunk.width);
    });
    return visible;
  }

  void Consider(Slot slot, const Seen& seen) {
    const StoredItem& stored = store_[slot];
    if ((stored.kind.layers & view_.viewpoint.lens.layer_mask) == 0) return;
    const glm::dvec3 exact_center = seen.origin + glm::dvec3(stored.center);
    const auto verdict =
        seen.wholly ? Frustum::kInside
                    : frustum_.Judge(exact_center, glm::dvec3(stored.half_size) + seen.slack);
    if (verdict == Frustum::kOutside) return;
    if (stored.kind.marks_origin && glm::length(glm::dvec3(store_.table().EyeFromItem(
                                        slot, view_.viewpoint.position)[3])) < kAtOrigin)
      return;
    const bool ghost = stored.kind.ghost || view_.see_through;
    if (ghost && (stored.kind.role != Role::kSurface || view_.casters)) return;
    const std::vector<scene::Section>& sections = view_.viewpoint.lens.sections;
    const Cutting cutting =
        sections.empty() || stored.kind.cap
            ? Cutting::kKept
            : CuttingOf(sections, seen.chunk->origin, stored.center,
                        glm::dvec3(stored.half_size) + double{reach_}, seen.chunk->slack());
    if (cutting == Cutting::kRemoved) return;
    if (!sections.empty() && IsShadow(stored.kind.role) &&
        !KeptOwners().contains(store_.table().OwnerOf(slot)))
      return;
    if (ghost) return AddGhost(slot, {exact_center, stored.half_size}, cutting == Cutting::kCut);
    // What adds light, or only filters it, gets no shadow by default.
    if (stored.kind.material != kNoSlot && IsShadow(stored.kind.role) &&
        store_.palette()[stored.kind.material].blend_mode != assets::BlendMode::kNormal) {
      return;
    }
    const bool uneven_atlas =
        stored.kind.atlas && !thrifty_ &&
        IsUnevenAtlas(store_.palette()[stored.kind.material], store_.table().AtlasGrid(slot));
    VisibleItem item =
        ItemFor(stored, uneven_atlas,
                cutting == Cutting::kCut || (thrifty_ && !sections.empty() && !stored.kind.cap));
    item.slot = slot;
    item.mirrored = stored.kind.mirrored;
    const DrawState& state = gathered_.batches[item.state].state;
    if (state.casts_shadows && stored.kind.double_sided && store_.table().FacesCamera(slot))
      gathered_.casters_turn = true;

    const Box box{exact_center, stored.half_size, view_.up.z};
    const glm::vec3 half = box.Upright(box.half_size);
    const bool surface = stored.kind.role == Role::kSurface;
    const bool level = half.y <= 1e-6F * half.x;
    if (surface) lowest_top_ = std::min(lowest_top_, box.top());
    if (state.casts_shadows && view_.sun &&
        (level || (stored.kind.box && half.y < std::min(half.x, half.z) / 10))) {
      slabs_.push_back({box, item});
      return;
    }
    if (surface && box.width() > widest_.width()) widest_ = box;
    Add(item, box);
    if (state.solid()) return;
    if (stored.kind.role == Role::kFlatShadow)
      flat_shadows_.push_back({box, gathered_.blended.size()});
    if (surface && state.group == 0 && (level || stored.kind.box))
      blended_floors_.push_back({box, gathered_.blended.size()});
    const Role role = std::min(stored.kind.role, Role::kSurface);
    const float place =
        role == Role::kSurface ? -DistanceTo(box.center) : static_cast<float>(stored.kind.order);
    gathered_.blended.push_back({item,
                                 static_cast<uint16_t>(state.group << 8 | static_cast<int>(role)),
                                 place, stored.kind.rank});
    if (state.transmits) AddFilter(box);
  }

  // The nodes and instances that the sections leave some surface of.
  const absl::flat_hash_set<Slot>& KeptOwners() {
    if (kept_owners_) return *kept_owners_;
    kept_owners_.emplace();
    for (const auto& [cell, chunk] : store_.chunks()) {
      for (const Slot slot : chunk.slots) {
        const StoredItem& item = store_[slot];
        if (item.kind.role == Role::kSurface &&
            CuttingOf(view_.viewpoint.lens.sections, chunk.origin, item.center, item.half_size,
                      chunk.slack()) != Cutting::kRemoved)
          kept_owners_->insert(store_.table().OwnerOf(slot));
      }
    }
    return *kept_owners_;
  }

  void AddGhost(Slot slot, const Box& box, bool cut) {
    const ItemKind& kind = store_[slot].kind;
    const assets::Geometry& shape = **kind.geometry;
    const bool two_sides = kind.double_sided || store_.palette()[kind.material].double_sided;
    const DrawState state{.role = Role::kGhost,
                          .compositing = Compositing::kBlend,
                          .shader = shape.rich() ? Shader::kRich : Shader::kPlain,
                          .cut = cut,
                          .identified = !kind.ghost,
                          .both_sides = view_.see_through || (two_sides && !shape.backed),
                          .group = static_cast<uint8_t>(thrifty_ ? 0 : kind.draw_group)};
    const VisibleItem item{slot, IndexOf(kind.geometry), IndexOf(state), kind.mirrored};
    Add(item, box);
    gathered_.blended.push_back(
        {item, static_cast<uint16_t>(state.group << 8 | static_cast<int>(Role::kGhost)),
         static_cast<float>(item.state), kind.rank});
  }

  float DistanceTo(const glm::vec3& point) const {
    const scene::Viewpoint& eye = view_.viewpoint;
    return eye.lens.orthographic_height
               ? glm::dot(point, glm::vec3(eye.rotation * glm::dvec3(0, 0, -1)))
               : glm::length(point);
  }

  // For the last blended item.
  void AddFilter(const Box& box) {
    SortedItem filter = gathered_.blended.back();
    filter.item.state = states_.at(gathered_.batches[filter.item.state].state.Filter());
    filter.on_top = 0;
    Add(filter.item, box);
    gathered_.blended.push_back(filter);
  }

  void Add(VisibleItem item, const Box& box) {
    Gathered::Batch& batch = gathered_.batches[item.state];
    const glm::vec3 half_size = box.half_size + (batch.state.code == nullptr ? 0 : reach_);
    batch.min = glm::min(batch.min, box.center - half_size);
    batch.max = glm::max(batch.max, box.center + half_size);
    if (!batch.state.solid()) return;
    const bool twice = item.twice;
    item.twice = false;
    batch.items.push_back(item);
    item.mirrored = !item.mirrored;
    if (twice) batch.items.push_back(item);
  }

  // The others were needed only to tell which slabs are floors.
  void KeepCasters() {
    gathered_.blended.clear();
    flat_shadows_.clear();
    for (Gathered::Batch& batch : gathered_.batches) {
      if (!batch.state.casts_shadows ||
          view_.casters == (batch.state.faded ? Casters::kSolid : Casters::kFaded))
        batch.items.clear();
    }
  }

  // Shadows are drawn before blended surfaces, so water or glass would hide one that lies on it.
  void LayShadowsOnBlendedFloors() {
    if (flat_shadows_.empty()) return;
    std::ranges::stable_sort(blended_floors_, std::greater(), &Box::width);
    blended_floors_.resize(std::min(blended_floors_.size(), kMostBlendedFloors));
    for (const Blended& shadow : flat_shadows_) {
      const auto floor = std::ranges::find_if(blended_floors_, [&](const Box& box) {
        const glm::vec3 beyond =
            box.Upright(glm::abs(shadow.center - box.center) - box.half_size - shadow.half_size);
        return beyond.x < 0 && beyond.z < 0 &&
               std::abs(box.Upright(shadow.center).y - box.top()) < shadow.width() / 20;
      });
      if (floor == blended_floors_.end()) continue;
      SortedItem& moved = gathered_.blended[shadow.index];
      const SortedItem& under = gathered_.blended[floor->index];
      NoteChoice(moved.item.slot, under.item.slot);
      moved = {moved.item, under.stage, under.place, under.rank, 2 + shadow.index};
    }
  }

  // The shadow map is spread over the casters, so a wide floor would leave little of it for the
  // rest. A level slab that nothing lies under has nothing to shade.
  void PlaceSlabs() {
    absl::flat_hash_set<uint32_t> floors;
    for (Slab& slab : slabs_) {
      const float rounding = 1e-5F * slab.width();
      // Sloping ground can reach both above a slab and under it.
      const bool over_ground =
          widest_.width() > slab.width() / 2 && widest_.bottom() < slab.bottom() - rounding;
      if (view_.up.ToUpright(*view_.sun).y < 0 && slab.top() <= lowest_top_ + rounding &&
          !over_ground && (floors.size() < kMostFloors || floors.contains(slab.item.state))) {
        floors.insert(slab.item.state);
        NoteChoice(slab.item.slot, kNoSlot);
        DrawState state = gathered_.batches[slab.item.state].state;
        state.casts_shadows = false;
        slab.item.state = IndexOf(state);
      }
      Add(slab.item, slab);
    }
  }

  void NoteChoice(Slot stored, Slot other) {
    gathered_.choices += absl::Hash<std::pair<Slot, Slot>>()({stored, other});
  }

  // With its geometry and its state.
  VisibleItem ItemFor(const StoredItem& stored, bool uneven_atlas, bool cut) {
    const ItemKind& kind = stored.kind;
    const uint32_t flags =
        kind.decal_channels << 14 | (kind.stuck ? 1 << 13 : 0) | (kind.volume ? 1 << 12 : 0) |
        kind.draw_group << 9 | (cut ? 256 : 0) | (kind.cap ? 128 : 0) | (uneven_atlas ? 64 : 0) |
        (kind.casts_shadows ? 32 : 0) | (kind.receives_shadows ? 16 : 0) | (kind.soft ? 8 : 0) |
        (kind.faded ? 4 : 0) | (kind.force_opaque ? 2 : 0) | (kind.double_sided ? 1 : 0);
    const auto [choice, is_new] = choices_.try_emplace(
        {kind.geometry->get(), kind.material, flags << 3 | static_cast<uint32_t>(kind.role)});
    VisibleItem& item = choice->second;
    if (!is_new) return item;
    item.geometry = IndexOf(kind.geometry);
    DrawState state{.role = kind.role,
                    .compositing = Compositing::kBlend,
                    .uneven_atlas = uneven_atlas,
                    // Decals and draped shadows lie on surfaces that are cut already.
                    .cut = cut && kind.role >= Role::kFlatShadow,
                    .volume = kind.volume,
                    .decal_channels = kind.decal_channels,
                    .stuck = kind.stuck};
    if (!IsShadow(kind.role)) {
      const assets::Surface& surface = store_.palette()[kind.material];
      state.compositing = CompositingOf(stored, surface, kind.faded);
      if (view_.casters && kind.role == Role::kSurface && !state.solid())
        SolidifyCaster(stored, surface, state);
      // Only the shaders of cutouts can discard, and put one cap over another.
      state.opaque_until_cut = (state.cut || kind.cap) && state.compositing == Compositing::kOpaque;
      if (state.opaque_until_cut) state.compositing = Compositing::kCutout;
      const assets::Geometry& shape = **kind.geometry;
      state.lit = !surface.unlit && (thrifty_ || !shape.unlit);
      if (surface.map_count() > 0) state.textured = &surface;
      state.premultiplied = HasTranslucentMap(surface) &&
                            (surface.alpha_cutoff > 0 ||
                             (surface.alpha != assets::Alpha::kIgnored && !kind.force_opaque));
      if (kind.role == Role::kSurface) {
        state.shader = thrifty_ ? Shader::kCoated : ShaderOf(shape, surface, state.lit);
        if (!state.lit) state.shader = std::min(state.shader, Shader::kRich);
        state.code = surface.shader.code.get();
        if (!thrifty_) ChooseLobes(kind, surface, state);
      }
      if (kind.role >= Role::kSurface) {
        // Lines and points always face the camera.
        // A cut shows the inside of what has no cap.
        const bool two_sides =
            (surface.double_sided || (state.cut && state.solid() && !thrifty_)) && !shape.backed &&
            !surface.bends();
        const bool double_sided = (two_sides || kind.double_sided) && !shape.strokes();
        state.both_sides = (thrifty_ ? two_sides : double_sided) && state.solid();
        item.twice = double_sided && !state.both_sides;
        state.depth_test = surface.depth_test;
        state.group = thrifty_ ? 0 : kind.draw_group;
        state.soft = kind.soft && state.group == 0;
        state.casts_shadows = view_.casters && state.solid() && state.group == 0 &&
                              (thrifty_ || (kind.casts_shadows && !shape.strokes()));
        state.receives_shadows = thrifty_ || kind.receives_shadows;
        if (!thrifty_ && kind.role == Role::kSurface && state.solid() && state.code == nullptr)
          Specialize(shape, surface, state);
      }
    }
    // First, so that it stays first when items are sorted by state.
    if (state.transmits) IndexOf(state.Filter());
    item.state = IndexOf(state);
    return item;
  }

  // A light's maps leave out what is blended by its material, since a solid shadow under glass
  // looks worse than none.
  void SolidifyCaster(const StoredItem& stored, const assets::Surface& surface,
                      DrawState& state) const {
    state.faded =
        !thrifty_ && CompositingOf(stored, surface, /*faded=*/false) <= Compositing::kCutout;
    if (state.faded || (view_.casters == Casters::kAll && surface.depth_test &&
                        surface.blend_mode == assets::BlendMode::kNormal))
      state.compositing = Compositing::kCutout;
  }

  void ChooseLobes(const ItemKind& kind, const assets::Surface& surface, DrawState& state) const {
    state.anisotropic = state.lit && surface.more.anisotropy > 0;
    // Only the textured shaders have tangents.
    if (state.anisotropic) state.textured = &surface;
    state.translucent = state.lit && surface.more.diffuse_transmission > 0;
    if (state.solid() || kind.force_opaque) return;
    // Smooth, thin glass need only tint what is behind it, if anything is.
    const bool glass = state.lit && surface.transmits();
    state.refracts =
        view_.layered && kind.draw_group == 0 && surface.blend_mode == assets::BlendMode::kNormal &&
        (surface.water || (glass && (surface.bends() || surface.blurs() || view_.transparent)));
    state.transmits = glass && !state.refracts;
    state.blurs = state.refracts && surface.blurs();
    state.disperses = state.refracts && surface.bends() && surface.more.dispersion > 0;
  }

  // Lets a solid surface have a cheaper shader.
  void Specialize(const assets::Geometry& shape, const assets::Surface& surface,
                  DrawState& state) const {
    if (view_.drawn_whole && shape.topology == assets::Topology::kPoints &&
        shape.indices.size() >= std::max(kFewestNativePoints, shape.positions.size()) &&
        shape.width <= kWidestNativePoint && shape.world_width == 0 && !shape.deforms() &&
        shape.finishes.empty() && !surface.rich()) {
      state.shader = Shader::kPlain;
      state.point_size = shape.width;
    }
    state.matte = state.lit && state.shader == Shader::kPlain && surface.matte_when_rough &&
                  surface.roughness == 1 && surface.metallic == 0 &&
                  surface.maps[assets::kMetallicRoughnessMap].image == nullptr;
  }

  uint32_t IndexOf(const assets::GeometryRef* geometry) {
    const auto [found, is_new] = geometries_.try_emplace(geometry->get(), geometries_.size());
    if (is_new) gathered_.geometries.push_back(geometry);
    return found->second;
  }

  uint32_t IndexOf(const DrawState& state) {
    const auto [found, is_new] = states_.try_emplace(state, states_.size());
    if (is_new) gathered_.batches.push_back({state});
    return found->second;
  }

  const ItemStore& store_;
  const CullView& view_;
  const Frustum frustum_;
  const bool thrifty_{};
  const float reach_ = store_.palette().reach();
  Gathered gathered_;
  // By geometry, material and the item's own settings.
  absl::flat_hash_map<std::tuple<const void*, Slot, uint32_t>, VisibleItem> choices_;
  absl::flat_hash_map<const void*, uint32_t> geometries_;
  absl::flat_hash_map<DrawState, uint32_t> states_;
  std::optional<absl::flat_hash_set<Slot>> kept_owners_;
  std::vector<Slab> slabs_;
  std::vector<Blended> flat_shadows_;
  std::vector<Blended> blended_floors_;
  // Of the surfaces that are no slab.
  Box widest_;
  float lowest_top_ = HUGE_VALF;
};

}  // namespace

Gathered Gather(const ItemStore& store, const CullView& view, bool thrifty) {
  return Gatherer(store, view, thrifty).Run();
}

bool IsReceiver(const ItemStore& store, Slot slot) {
  const StoredItem& item = store[slot];
  const ItemKind& kind = item.kind;
  return kind.role == Role::kSurface && !kind.ghost && kind.draw_group == 0 &&
         CompositingOf(item, store.palette()[kind.material], kind.faded) <= Compositing::kCutout;
}

}  // namespace scenecast::batch
