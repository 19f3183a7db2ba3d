// Keeps the items of a scene up to date with its replica.
#pragma once

#include "scenecast/v1/query.pb.h"
#include "server/batch/items/node_items.h"
#include "server/batch/items/particle_items.h"
#include "server/batch/items/section_caps.h"

namespace scenecast::batch {

// An update costs what changed. That is all of a set's instances if their node changed, and all the
// shadows and decals that follow a node if it did.
class Batcher {
 public:
  explicit Batcher(const scene::Replica& replica) : replica_(replica) {}

  void Update(const scene::Replica::Changes& changes);
  // Call it after Update, for each frame. Returns whether any trail shows.
  bool FaceTrails(const glm::dvec3& eye);
  // And then this, with the sections of the camera.
  void Cut(std::span<const scene::Section> sections) { caps_.Update(sections, store_); }

  // What automatic framing takes in. Particles count only if there is nothing else, since they
  // would keep the camera moving.
  assets::Bounds FramedBounds();
  // The same, as points around it. They last until the items change.
  std::span<const glm::dvec3> FramedOutline();

  // What a surface belongs to.
  struct Source {
    const scene::Replica::Node* node = nullptr;
    std::string_view part;
    std::optional<uint32_t> instance;
  };
  Source SourceOf(Slot slot) const;
  // The slot that a pixel of the ID image names. Nothing for none, and for a number that is no
  // surface's: a device may give any.
  std::optional<Slot> SlotOf(float pixel) const;
  // As query.proto says, but that the shot is the replica's.
  assets::Bounds BoundsOf(const v1::GetBoundsRequest& request) const;
  // The item that a cap was cut from. Any other gives itself.
  Slot UncutSlotOf(Slot slot) const { return caps_.SourceOf(slot); }
  bool is_cut() const { return caps_.cuts(); }
  // Those that show, but for caps and trails.
  std::vector<Slot> Surfaces() const;

  ItemStore& store() { return store_; }
  const ItemStore& store() const { return store_; }

 private:
  using Node = scene::Replica::Node;

  // What only some nodes need kept.
  struct Memory {
    // The node as it was shown, to tell which of its instances have changed since.
    Node node;
    std::vector<std::string> followed;
    std::vector<SlotTable::Span> deformations;
  };
  // Worked out when it is first asked for.
  struct Envelope {
    scene::AncestorChain chain;
    assets::Bounds bounds;
  };
  struct Shown {
    // Copy by copy.
    absl::InlinedVector<Slot, 4> slots;
    std::unique_ptr<Memory> memory;
  };
  struct Ribbon {
    Slot slot = kNoSlot;
    assets::GeometryRef geometry;
  };

  // With `whole`, all its items are worked out again even if only some instances changed.
  void Show(const Node& node, bool whole);
  void Restyle(const Node& node, const scene::PartChange& change);
  void Shrink(const Node& node);
  void AddItemBounds(Slot slot, assets::Bounds& bounds) const;
  // Of its surfaces and all below it.
  void AddBounds(const Node& node, assets::Bounds& bounds) const;
  void AddPartBounds(const Node& node, const v1::PartFilter& filter, assets::Bounds& bounds) const;
  void Resize(Shown& shown, size_t slots);
  void Hide(uint32_t node);
  // Returns what it had kept.
  std::unique_ptr<Memory> Forget(uint32_t node);

  const scene::Replica& replica_;
  ItemStore store_;
  ParticleItems particles_;
  SectionCaps caps_;
  // By the node's number.
  std::deque<Shown> shown_;
  // Only to tell that the replica has others.
  const scene::Settings* settings_ = nullptr;
  std::optional<scene::ShadowStyle> default_shadow_;
  glm::vec3 sway_{0};
  scene::UpAxis up_;
  // By the node's number.
  absl::flat_hash_map<uint32_t, Envelope> envelopes_;
  std::vector<glm::dvec3> outline_;
  // The shapes of the ChangeLog when it was worked out.
  std::optional<uint64_t> outlined_at_;
  // By the node's number.
  absl::node_hash_map<uint32_t, StuckDecal> stuck_decals_;
  // By a node's ID, the numbers of those whose items follow it.
  absl::flat_hash_map<std::string, absl::flat_hash_set<uint32_t>> followers_;
  // By the node's ID.
  absl::node_hash_map<std::string, Ribbon> ribbons_;
};

}  // namespace scenecast::batch
