#include "server/batch/items/batcher.h"

#include "server/batch/items/outline.h"
#include "server/batch/items/ribbon.h"
#include "server/components/node/placement.h"
#include "server/components/parts/part_filter.h"

namespace scenecast::batch {
namespace {

using Node = scene::Replica::Node;

// Whether the two differ in their instances at most.
bool DrawsAlike(const Node& a, const Node& b) {
  const auto inherited = [](const Node& node) {
    return std::tie(node.world_from_node, node.layers, node.opacity, node.draw_group, node.ghost,
                    node.isolated, node.sensed);
  };
  const auto alike = [](const auto& one, const auto& other) {
    if (one->field != other->field) return false;
    if (one->field != nullptr) return one == other || one->field->name() == "instances";
    return *static_cast<const scene::Placement&>(*one).traits ==
           *static_cast<const scene::Placement&>(*other).traits;
  };
  return inherited(a) == inherited(b) &&
         std::ranges::equal(a.record->components, b.record->components, alike);
}

}  // namespace

void Batcher::Update(const scene::Replica::Changes& changes) {
  if (std::exchange(settings_, &replica_.settings()) != &replica_.settings())
    store_.changes().AddEverything();
  for (const uint32_t number : changes.removed_nodes) {
    Hide(number);
  }
  for (const std::string& id : changes.materials) {
    const auto surface = replica_.SurfaceOf(id);
    store_.changes().AddEverything(/*recoloured=*/surface == nullptr ||
                                   store_.palette().Update(id, surface));
  }
  // Slots have 24 bits, so large nodes give theirs up before any takes more.
  for (const Node* node : changes.nodes) {
    if (!changes.restyled.contains(node)) Shrink(*node);
  }
  const auto& default_shadow = replica_.settings().ground_shadow;
  const bool wind_changed =
      std::exchange(sway_, replica_.settings().wind.sway) != replica_.settings().wind.sway;
  const bool up_changed = std::exchange(up_, replica_.settings().up) != replica_.settings().up;
  if (std::exchange(default_shadow_, default_shadow) != default_shadow || wind_changed ||
      up_changed) {
    for (const Node* node : replica_.AllNodes()) Show(*node, /*whole=*/true);
  } else {
    absl::flat_hash_set<uint32_t> following;
    for (const Node* node : changes.nodes) {
      const auto found = followers_.find(node->id);
      if (found != followers_.end()) following.insert(found->second.begin(), found->second.end());
    }
    for (const Node* node : changes.nodes) {
      const auto restyled = changes.restyled.find(node);
      if (restyled != changes.restyled.end() && NodeItems::HasSeparateParts(replica_, *node)) {
        Restyle(*node, restyled->second);
      } else if (!following.contains(node->number)) {
        Show(*node, changes.overridden.contains(node));
      }
    }
    for (const uint32_t number : following) Show(replica_.NodeNumbered(number), /*whole=*/true);
  }
  particles_.Update(replica_, store_);
  store_.Settle();
}

assets::Bounds Batcher::FramedBounds() {
  assets::Bounds bounds = store_.FramedBounds();
  for (auto& [number, envelope] : envelopes_) {
    const scene::AncestorChain chain(
        [&](const scene::Key& key) { return replica_.Find(key.id)->record; },
        replica_.NodeNumbered(number).id);
    if (envelope.chain != chain) envelope = {chain, EnvelopeOf(chain)};
    bounds.Add(envelope.bounds, glm::dmat4(1));
  }
  return bounds.empty() ? particles_.bounds() : bounds;
}

std::span<const glm::dvec3> Batcher::FramedOutline() {
  if (std::exchange(outlined_at_, store_.changes().shapes()) == store_.changes().shapes())
    return outline_;
  const assets::Bounds all = FramedBounds();
  outline_ = OutlineOf(store_);
  assets::Bounds moving;
  for (const auto& [number, envelope] : envelopes_) moving.Add(envelope.bounds, glm::dmat4(1));
  if (outline_.empty()) moving = all;
  if (!moving.empty()) std::ranges::copy(moving.corners(), std::back_inserter(outline_));
  return outline_;
}

Batcher::Source Batcher::SourceOf(Slot slot) const {
  const ItemKind& kind = store_[slot].kind;
  const Node& node = replica_.NodeNumbered(kind.node);
  const auto& slots = shown_[kind.node].slots;
  const size_t count = kind.rank & ((1 << kCountBits) - 1);
  // A trail's is none of those.
  if (count >= slots.size()) return {&node};
  const auto* instances = node.record->Find<scene::InstanceSet>();
  const size_t each = slots.size() / (instances == nullptr ? 1 : instances->size());
  return {&node, PartOfItem(*node.record, count % each),
          instances == nullptr ? std::nullopt : std::optional<uint32_t>(count / each)};
}

std::optional<Slot> Batcher::SlotOf(float pixel) const {
  if (!(pixel >= 1 && pixel <= static_cast<float>(store_.slots()))) return std::nullopt;
  const Slot slot = static_cast<Slot>(pixel) - 1;
  const StoredItem& item = store_[slot];
  return item.chunk != nullptr && item.kind.role == Role::kSurface ? std::optional(slot)
                                                                   : std::nullopt;
}

std::vector<Slot> Batcher::Surfaces() const {
  std::vector<Slot> surfaces;
  for (const Shown& shown : shown_) {
    std::ranges::copy_if(shown.slots, std::back_inserter(surfaces), [&](Slot slot) {
      return store_[slot].chunk != nullptr && store_[slot].kind.role == Role::kSurface;
    });
  }
  return surfaces;
}

void Batcher::AddItemBounds(Slot slot, assets::Bounds& bounds) const {
  const StoredItem& item = store_[slot];
  if (item.chunk == nullptr || item.kind.role != Role::kSurface) return;
  bounds.Add(item.chunk->origin + glm::dvec3(item.center - item.half_size));
  bounds.Add(item.chunk->origin + glm::dvec3(item.center + item.half_size));
}

void Batcher::AddBounds(const Node& node, assets::Bounds& bounds) const {
  for (const Slot slot : shown_[node.number].slots) AddItemBounds(slot, bounds);
  for (const Node* child = node.first_child; child != nullptr; child = child->next_sibling)
    AddBounds(*child, bounds);
}

void Batcher::AddPartBounds(const Node& node, const v1::PartFilter& filter,
                            assets::Bounds& bounds) const {
  const scene::Drawable* body = scene::BodyOf(*node.record);
  if (body == nullptr) return;
  const assets::Model& model = *body->model;
  std::vector<bool> chosen(model.parts.size());
  for (const size_t part : scene::ChooseParts(model, filter)) {
    if (!chosen[part]) model.VisitSubtree(part, [&](size_t below) { chosen[below] = true; });
  }
  for (const Slot slot : shown_[node.number].slots) {
    if (store_[slot].chunk == nullptr) continue;
    const auto part = model.parts_by_name.find(std::string(SourceOf(slot).part));
    if (part != model.parts_by_name.end() && chosen[part->second]) AddItemBounds(slot, bounds);
  }
}

assets::Bounds Batcher::BoundsOf(const v1::GetBoundsRequest& request) const {
  assets::Bounds bounds;
  const scene::NodeOrPart target(request.node());
  v1::PartFilter filter = request.where();
  if (target.part) filter.add_names(*target.part);
  if (const Node* node = replica_.Find(target.node))
    target.part || request.has_where() ? AddPartBounds(*node, filter, bounds)
                                       : AddBounds(*node, bounds);
  for (const Node* any :
       request.node().empty() ? replica_.AllNodes() : std::vector<const Node*>()) {
    if (any->parent == nullptr) AddBounds(*any, bounds);
  }
  return bounds;
}

void Batcher::Restyle(const Node& node, const scene::PartChange& change) {
  if (!node.visible) return;
  Shown& shown = shown_[node.number];
  const NodeItems items(replica_, node, store_.palette(), &change);
  for (size_t copy = 0; copy < items.copies(); ++copy) {
    const size_t each = shown.slots.size() / items.copies();
    items.Show(copy, std::span<const Slot>(shown.slots).subspan(copy * each, each), store_);
  }
  if (shown.memory != nullptr) shown.memory->node = node;
}

void Batcher::Hide(uint32_t node) {
  Resize(shown_[node], 0);
  Forget(node);
  envelopes_.erase(node);
  stuck_decals_.erase(node);
}

void Batcher::Shrink(const Node& node) {
  if (node.number >= shown_.size() || shown_[node.number].slots.size() < SlotTable::kSlotsPerPage)
    return;
  Shown& shown = shown_[node.number];
  const NodeItems items(replica_, node, store_.palette());
  Resize(shown,
         node.visible ? std::min(shown.slots.size(), items.copies() * items.items_per_copy()) : 0);
}

void Batcher::Show(const Node& node, bool whole) {
  if (node.number >= shown_.size()) shown_.resize(node.number + 1);
  Shown& shown = shown_[node.number];
  if (!node.visible) {
    Hide(node.number);
    return;
  }
  const auto* decal = node.record->Find<scene::Decal>();
  StuckDecal* stuck = decal != nullptr && decal->stick ? &stuck_decals_[node.number] : nullptr;
  if (stuck != nullptr) {
    stuck->Update(node, *decal, replica_.position().tick);
  } else if (!stuck_decals_.empty()) {
    stuck_decals_.erase(node.number);
  }
  NodeItems items(replica_, node, store_.palette(), nullptr, stuck);
  const std::unique_ptr<Memory> before = Forget(node.number);
  std::vector<SlotTable::Span> deformations = items.StoreDeformations(store_.table());
  const size_t each = items.items_per_copy();
  Resize(shown, items.copies() * each);
  const auto show = [&](size_t copy) {
    items.Show(copy, std::span<const Slot>(shown.slots).subspan(copy * each, each), store_);
  };
  if (!whole && items.instances() != nullptr && before != nullptr && !items.posed() &&
      DrawsAlike(before->node, node)) {
    const auto& earlier = *before->node.record->Find<scene::InstanceSet>();
    std::ranges::for_each(items.instances()->ChangedSince(earlier), show);
  } else {
    for (size_t copy = 0; copy < items.copies(); ++copy) show(copy);
  }

  if (items.enveloped()) {
    envelopes_.try_emplace(node.number);
  } else {
    envelopes_.erase(node.number);
  }
  std::vector<std::string> followed = items.followed();
  for (const std::string& id : followed) followers_[id].insert(node.number);
  if (items.instances() != nullptr || !followed.empty() || !deformations.empty()) {
    shown.memory =
        std::make_unique<Memory>(Memory{node, std::move(followed), std::move(deformations)});
  }
}

void Batcher::Resize(Shown& shown, size_t slots) {
  for (; shown.slots.size() > slots; shown.slots.pop_back()) store_.Remove(shown.slots.back());
  while (shown.slots.size() < slots) shown.slots.push_back(store_.Add());
  if (slots == 0) shown.slots.shrink_to_fit();
}

std::unique_ptr<Batcher::Memory> Batcher::Forget(uint32_t node) {
  std::unique_ptr<Memory> memory = std::move(shown_[node].memory);
  if (memory == nullptr) return memory;
  // Backward, so that the node gets the same ones again, and what has not changed is not uploaded.
  for (size_t i = memory->deformations.size(); i-- > 0;)
    store_.table().Remove(memory->deformations[i]);
  for (const std::string& id : memory->followed) {
    const auto found = followers_.find(id);
    found->second.erase(node);
    if (found->second.empty()) followers_.erase(found);
  }
  return memory;
}

bool Batcher::FaceTrails(const glm::dvec3& eye) {
  static const auto kUnlitWhite =
      std::make_shared<const assets::Surface>(assets::Surface{.unlit = true});
  absl::erase_if(ribbons_, [&](const auto& entry) {
    const bool gone = !replica_.trails().contains(entry.first);
    if (gone) store_.Remove(entry.second.slot);
    return gone;
  });
  bool any = false;
  for (const auto& [id, path] : replica_.trails()) {
    const Node& node = *replica_.Find(id);
    const scene::Trail& trail = *node.record->Find<scene::Trail>();
    Ribbon& ribbon = ribbons_[id];
    if (ribbon.slot == kNoSlot) ribbon.slot = store_.Add();
    const glm::dvec3 head = node.world_from_node[3];
    ribbon.geometry =
        node.visible ? MakeRibbon(trail, path, head, replica_.position().tick, eye) : nullptr;
    if (ribbon.geometry == nullptr) {
      store_.Hide(ribbon.slot);
      continue;
    }
    const std::string& material = replica_.MaterialOf(node, trail.material);
    DrawItem item = ItemOf(replica_, node);
    item.kind.geometry = &ribbon.geometry;
    item.kind.material = store_.palette().Find(
        material, material.empty() ? kUnlitWhite : replica_.SurfaceOf(material));
    // Before the node's other items.
    --item.kind.rank;
    item.kind.double_sided = true;
    item.world_from_item[3] = glm::dvec4(head, 1);
    item.fog = trail.fog;
    item.owner = ribbon.slot;
    store_.Show(ribbon.slot, item);
    any = true;
  }
  store_.Settle();
  return any;
}

}  // namespace scenecast::batch
