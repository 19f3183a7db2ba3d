#include "server/batch/frame_plan.h"

#include <bit>

#include "server/batch/blend_overlaps.h"
#include "server/batch/draw_order.h"
#include "server/batch/sprite_budget.h"
#include "server/batch/sprite_order.h"
#include "server/batch/visibility.h"

namespace scenecast::batch {
namespace {

// With fewer indices in all, a geometry is not worth a draw of its own.
constexpr uint64_t kFewestRepeatedIndices = 6144;
// What ListEntry::last_triangle can count.
constexpr uint64_t kMostTrianglesInAnEntry = 128;

// Repeated and indexed draws number every vertex of every entry, so unused ones could take them
// past 32 bits. The quads of lines and points share no corners.
bool CanShareVertices(const assets::Geometry& geometry, const DrawState& state) {
  return (!geometry.strokes() || state.point_size > 0) &&
         geometry.positions.size() <= geometry.indices.size();
}

size_t CountSolid(const Gathered& gathered) {
  return std::ranges::count_if(gathered.batches,
                               [](const auto& batch) { return !batch.items.empty(); });
}

class Planner {
 public:
  Planner(const ItemStore& store, const CullView& view, const Gathered& gathered,
          std::vector<GeometryAddress> addresses, FramePlan& plan)
      : store_(store),
        view_(view),
        gathered_(gathered),
        addresses_(std::move(addresses)),
        plan_(plan),
        sprite_budget_(store, gathered, view) {
    plan.thinned = sprite_budget_.thins();
    for (const assets::GeometryRef* geometry : gathered.geometries) {
      if (view.CullsTriangles()) plan.addresses[geometry->get()] = addresses_[triangles_.size()];
      triangles_.push_back((*geometry)->triangles());
      plan.sways = plan.sways || (*geometry)->sways;
      if ((*geometry)->strokes())
        plan.widest_stroke = std::max(plan.widest_stroke, (*geometry)->reach_in_pixels());
    }
  }

  void AddGroup(uint8_t group) {
    const size_t first_draw = plan_.draws.size();
    for (const Gathered::Batch& batch : gathered_.batches) {
      if (batch.state.group == group) AddSolid(batch);
    }
    const std::vector<SortedItem>& blended = gathered_.blended;
    std::vector<VisibleItem> run;
    bool overlaps = false;
    // A filter's surface follows it.
    size_t first_of_pair = 0;
    while (next_blended_ < blended.size() && blended[next_blended_].stage >> 8 == group) {
      const SortedItem& sorted = blended[next_blended_++];
      if (run.empty() && !(next_blended_ > 1 && blended[next_blended_ - 2].on_top == 0))
        first_of_pair = plan_.draws.size();
      run.push_back(sorted.item);
      overlaps |= sorted.overlaps;
      if (next_blended_ < blended.size() && blended[next_blended_].item.state == run[0].state)
        continue;
      const Gathered::Batch& batch = gathered_.batches[run[0].state];
      batch.state.role == Role::kParticles ? AddParticles(batch, run) : AddAny(batch, run);
      if (overlaps || batch.state.refracts) ExtendLayered(first_of_pair, batch.state, overlaps);
      run.clear();
      overlaps = false;
    }
    if (group > 0 && plan_.draws.size() > first_draw) plan_.draws[first_draw].clears_depth = true;
  }

 private:
  // To the end of the draws so far.
  void ExtendLayered(size_t first, const DrawState& state, bool overlaps) {
    if (!plan_.layered) plan_.layered = {first, first, {glm::uvec2(UINT32_MAX)}};
    LayeredDraws& layered = *plan_.layered;
    const glm::dmat4 pixels_from_eye = view_.PixelsFromEye();
    // With room for a jitter, and for lines and points.
    const auto margin = static_cast<uint32_t>(2 + plan_.widest_stroke);
    for (; layered.end < plan_.draws.size(); ++layered.end) {
      const Rectangle pixels = RectangleOf(plan_.draws[layered.end].bounds, view_, pixels_from_eye);
      layered.pixels = {
          glm::min(layered.pixels.low, glm::max(pixels.low, margin) - margin),
          glm::max(layered.pixels.high,
                   glm::min(pixels.high + margin, {view_.size.width, view_.size.height}))};
    }
    layered.overlap |= overlaps;
    layered.refract |= state.refracts;
    layered.blur |= state.blurs;
  }

  void AddSolid(const Gathered::Batch& batch) {
    struct Use {
      uint64_t indices = 0;
      // Its place in `repeats`, counted from 1.
      size_t repeat = 0;
    };
    const auto key = [](const VisibleItem& item) {
      return item.geometry * 2 + (item.mirrored ? 1 : 0);
    };
    absl::flat_hash_map<uint32_t, Use> uses;
    for (const VisibleItem& item : batch.items) {
      if (item.ranges == 0) uses[key(item)].indices += uint64_t{3} * triangles_[item.geometry];
    }

    std::vector<std::vector<VisibleItem>> repeats;
    std::vector<VisibleItem> rest;
    for (const VisibleItem& item : batch.items) {
      const auto use = item.ranges == 0 ? uses.find(key(item)) : uses.end();
      size_t none = 0;
      size_t& repeat = use == uses.end() ? none : use->second.repeat;
      if (use != uses.end() && repeat == 0 && use->second.indices >= kFewestRepeatedIndices &&
          repeated_ < kMostRepeated &&
          CanShareVertices(**gathered_.geometries[item.geometry], batch.state)) {
        ++repeated_;
        repeats.emplace_back();
        repeat = repeats.size();
      }
      (repeat == 0 ? rest : repeats[repeat - 1]).push_back(item);
    }
    for (const std::vector<VisibleItem>& items : repeats) AddRepeated(batch, items);
    if (!rest.empty()) AddAny(batch, rest);
  }

  void AddAny(const Gathered::Batch& batch, std::span<const VisibleItem> items) {
    bool possible = true;
    bool needed = batch.state.point_size > 0;
    uint64_t indices = 0;
    for (const VisibleItem& item : items) {
      possible = possible && CanShareVertices(**gathered_.geometries[item.geometry], batch.state);
      needed = needed || item.ranges > 0;
      if (item.ranges == 0) indices += uint64_t{item.twice ? 6U : 3U} * triangles_[item.geometry];
    }
    const bool fits = listed_ + indices <= kMostListedIndices || batch.state.point_size > 0;
    if (!possible || !fits || !(needed || (view_.software && indices >= kFewestRepeatedIndices)))
      return AddMixed(batch, items);
    listed_ += indices;
    AddIndexed(batch, items);
  }

  void AddIndexed(const Gathered::Batch& batch, std::span<const VisibleItem> items) {
    const Draw empty{
        .state = batch.state, .kind = Draw::Kind::kIndexed, .bounds = {batch.min, batch.max}};
    Draw* draw = nullptr;
    const auto add = [&](const VisibleItem& item, bool flipped) {
      const assets::Geometry& geometry = **gathered_.geometries[item.geometry];
      const uint32_t span = std::bit_ceil(geometry.positions.size());
      const IndexRange whole = geometry.indices;
      for (const IndexRange& range :
           item.ranges == 0 ? std::span(&whole, 1)
                            : std::span(gathered_.ranges).subspan(item.first_range, item.ranges)) {
        if (draw == nullptr ||
            (draw->entries + 1) * uint64_t{std::max(draw->span, span)} > kMostVertexNumbers) {
          draw = &plan_.draws.emplace_back(empty);
          draw->first_entry = plan_.list.size();
          draw->first_range = plan_.ranges.size();
        }
        draw->span = std::max(draw->span, span);
        ++draw->entries;
        plan_.list.push_back({item.slot, 0, flipped, addresses_[item.geometry].vertices});
        plan_.ranges.push_back(range);
      }
    };
    for (const VisibleItem& item : items) {
      if (item.twice) add(item, !item.mirrored);
      add(item, item.mirrored);
    }
    plan_.items += items.size();
  }

  void AddRepeated(const Gathered::Batch& batch, std::span<const VisibleItem> items) {
    const VisibleItem& any = items.front();
    const assets::GeometryRef* geometry = gathered_.geometries[any.geometry];
    const size_t first = plan_.list.size();
    for (const VisibleItem& item : items)
      plan_.list.push_back({item.slot, 0, any.mirrored, addresses_[any.geometry].vertices});
    plan_.items += items.size();
    AddDraws({.state = batch.state,
              .kind = Draw::Kind::kRepeated,
              .repeated = geometry,
              .flipped = any.mirrored,
              .span = static_cast<uint32_t>((*geometry)->positions.size()),
              .bounds = {batch.min, batch.max}},
             first, std::max<size_t>(1, kMostRepeatedIndices / (*geometry)->indices.size()));
  }

  void AddMixed(const Gathered::Batch& batch, std::span<const VisibleItem> items) {
    // At the mean size, the unused ends of entries come to no more than the triangles themselves.
    uint64_t total = 0;
    for (const VisibleItem& item : items) total += triangles_[item.geometry];
    const auto each = static_cast<uint32_t>(
        std::min((total + items.size() - 1) / items.size(), kMostTrianglesInAnEntry));
    const size_t first = plan_.list.size();
    const auto add = [&](const VisibleItem& item, bool flipped) {
      const uint32_t triangles = triangles_[item.geometry];
      for (uint32_t done = 0; done < triangles; done += each) {
        plan_.list.push_back({item.slot, std::min(each, triangles - done) - 1, flipped,
                              addresses_[item.geometry].indices + 3 * done});
      }
    };
    for (const VisibleItem& item : items) {
      if (item.twice) add(item, !item.mirrored);
      add(item, item.mirrored);
    }
    plan_.items += items.size();
    AddDraws({.state = batch.state, .span = 3 * each, .bounds = {batch.min, batch.max}}, first,
             kMostMixedIndices / (3 * each));
  }

  // It is a repeated draw of cards, whose entries name sprites in place of vertices.
  void AddParticles(const Gathered::Batch& batch, std::span<const VisibleItem> items) {
    const size_t first = plan_.list.size();
    for (const VisibleItem& item : items) {
      const ItemStore::Cloud& cloud = store_.clouds().at(item.slot);
      for (const uint64_t key : sprite_order_.Of(*cloud.emitter, view_.viewpoint)) {
        const auto index = static_cast<uint32_t>(key);
        if (!plan_.thinned ||
            sprite_budget_.Keeps(cloud.emitter->origin, cloud.emitter->cloud->sprites[index]))
          plan_.list.push_back({item.slot, 0, 0, cloud.first_sprite + index});
      }
    }
    plan_.items += plan_.list.size() - first;
    Draw draw{.state = batch.state,
              .kind = Draw::Kind::kRepeated,
              .repeated = gathered_.geometries[items[0].geometry],
              .span = 4,
              .bounds = {batch.min, batch.max}};
    // With nothing opaque to fade against, the pass that finds it can be saved.
    draw.state.soft = draw.state.soft && !plan_.draws.empty() && !plan_.draws[0].ordered();
    AddDraws(draw, first, kMostRepeatedIndices / 6);
  }

  // For the entries from `first` to the end of the list.
  void AddDraws(Draw draw, size_t first, size_t most_entries) {
    for (; first < plan_.list.size(); first += most_entries) {
      draw.first_entry = first;
      draw.entries = std::min(most_entries, plan_.list.size() - first);
      plan_.draws.push_back(draw);
    }
  }

  const ItemStore& store_;
  const CullView& view_;
  const Gathered& gathered_;
  const std::vector<GeometryAddress> addresses_{};
  FramePlan& plan_;
  // Of each geometry.
  std::vector<uint32_t> triangles_;
  SpriteBudget sprite_budget_;
  SpriteOrder sprite_order_;
  size_t next_blended_ = 0;
  size_t repeated_ = 0;
  uint64_t listed_ = 0;
};

}  // namespace

bool FramePlan::Projects() const {
  for (size_t i = 0; i < draws.size(); ++i) {
    if (draws[i].state.projects() && !(layered && i >= layered->first && i < layered->end))
      return true;
  }
  return false;
}

uint8_t FramePlan::DecalChannels() const {
  uint8_t channels = 0;
  for (const Draw& draw : draws) channels |= draw.state.decal_channels;
  return channels;
}

FramePlan PlanFrame(const ItemStore& store, const CullView& view, const PlaceGeometries& place) {
  FramePlan plan;
  Gathered gathered = Gather(store, view, /*thrifty=*/false);
  if (gathered.batches.size() > kDrawBudget) {
    plan.coarse = std::ranges::any_of(gathered.batches,
                                      [](const auto& batch) { return batch.state.group > 0; });
    // The limit on textured materials then keeps the draws within what Filament survives.
    gathered = Gather(store, view, /*thrifty=*/true);
    ++gathered.choices;
  }
  SelectVisible(store, view, gathered);
  plan.choices = gathered.choices;
  plan.reduced = gathered.reduced;
  plan.simplifiable = gathered.simplifiable;
  plan.dropped_share = gathered.dropped_share;
  plan.coarse |= SortCoarselyIfNeeded(gathered.blended,
                                      kDrawBudget - std::min(kDrawBudget, CountSolid(gathered)));
  if (view.layered && !plan.coarse) MarkOverlaps(store, view, gathered);
  Planner planner(store, view, gathered, place(gathered.geometries), plan);
  for (uint8_t group = 0; group < 8; ++group) planner.AddGroup(group);
  plan.kept_points = std::move(gathered.kept_points);
  plan.animated = std::ranges::any_of(plan.draws, [](const Draw& draw) {
    return draw.state.code != nullptr && draw.state.code->animated;
  });
  return plan;
}

}  // namespace scenecast::batch
