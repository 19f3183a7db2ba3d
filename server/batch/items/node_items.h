// Works out the items that a node draws.
#pragma once

#include <forward_list>

#include "server/batch/items/deformation.h"
#include "server/batch/items/ground_shadow_item.h"
#include "server/batch/items/item_store.h"
#include "server/batch/items/stuck_decal.h"
#include "server/components/drawables/instance_set.h"
#include "server/replica/replica.h"

namespace scenecast::batch {

// An item with all that a node gives to each of its own.
DrawItem ItemOf(const scene::Replica& replica, const scene::Replica::Node& node);

// The name of the part that item number `index` of a copy draws. Empty if it is of none.
std::string_view PartOfItem(const scene::Record& node, size_t index);

// The low bits of an item's rank count its node's items.
inline constexpr int kCountBits = 24;

// For a visible node, and until the replica's next update. A node has one copy, or one for each of
// its instances, and each copy has the same number of items.
class NodeItems {
 public:
  // With `only`, it has just the items of those parts, and costs no more than they do. A decal that
  // sticks has no items without `stuck`.
  NodeItems(const scene::Replica& replica, const scene::Replica::Node& node, Palette& palette,
            const scene::PartChange* only = nullptr, const StuckDecal* stuck = nullptr);

  // Whether some of a node's parts can be shown again without the rest.
  static bool HasSeparateParts(const scene::Replica& replica, const scene::Replica::Node& node);

  size_t copies() const { return instances_ != nullptr ? instances_->size() : 1; }
  size_t items_per_copy() const { return parts_.size() + (shadow_ ? 1 : 0); }
  // Null if it has none.
  const scene::InstanceSet* instances() const { return instances_; }
  // The other nodes that its items depend on: its shadow's light, and what its decal sticks to.
  std::vector<std::string> followed() const;

  // Whether any of its parts is not simply at rest.
  bool posed() const { return has_poses_; }
  // Automatic framing takes its envelope, and not its items.
  bool enveloped() const { return node_.animated && instances_ == nullptr; }
  // Call it before Show. The items need the spans for as long as they show.
  std::vector<SlotTable::Span> StoreDeformations(SlotTable& table);

  // `slots` has one for each item of the copy.
  void Show(size_t copy, std::span<const Slot> slots, ItemStore& store) const;

 private:
  struct Part {
    // Its transform is to the node's space, or for a decal that sticks to the world.
    DrawItem item;
    // Null for any other kind.
    const scene::Billboard* billboard = nullptr;
    // Null unless it deforms.
    const PosedPrimitive* posed = nullptr;
    // Among the items of a copy.
    size_t number = 0;
  };

  void AddParts(const scene::Drawable& drawable, Palette& palette);
  void AddPrimitives(const scene::Drawable& drawable, const Part& shared, Palette& palette);
  // The last two are null for a model at rest.
  void AddPrimitive(const scene::Drawable& drawable, size_t number, Part part, Palette& palette,
                    const scene::Poser* poser, const scene::PosedPart* pose);
  void AddPatches(const scene::Drawable& decal, const Part& shared, Palette& palette);
  void ChooseShadow();
  // In upright axes, as the shadow's style and source are.
  Caster CasterAt(const glm::dmat4& world_from_copy) const;

  const scene::Replica& replica_;
  const scene::Replica::Node& node_;
  const scene::InstanceSet* const instances_{};
  const DrawItem common_{};
  const scene::PartChange* const only_{};
  const StuckDecal* const stuck_{};
  // By the surface at rest, so that primitives go on sharing one that a clip changes.
  absl::flat_hash_map<const assets::Surface*, assets::SurfaceRef> played_;
  absl::InlinedVector<Part, 1> parts_;
  std::forward_list<PosedPrimitive> posed_;
  bool has_poses_ = false;
  // That of its most solid part.
  float shadow_opacity_ = 0;

  // Of what casts the shadow, in the node's space.
  assets::Bounds body_;
  // The body is a billboard that turns, so it has no rotation.
  bool body_turns_ = true;
  std::optional<scene::ShadowStyle> shadow_;
  bool shadow_by_default_ = false;
  ShadowSource shadow_source_;
};

}  // namespace scenecast::batch
