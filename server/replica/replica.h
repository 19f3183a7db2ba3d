// A follower's copy of a scene, with the hierarchy worked out and one shot's overrides applied.
#pragma once

#include <deque>
#include <set>
#include <span>

#include <absl/container/flat_hash_set.h>

#include "server/components/animation/poser.h"
#include "server/components/drawables/drawable.h"
#include "server/components/settings/settings.h"
#include "server/replica/resolved_overrides.h"
#include "server/replica/shot.h"
#include "server/simulation/delta.h"
#include "server/transaction/revision.h"

namespace scenecast::scene {

// Not thread-safe. An update costs what changed, not what the scene holds.
class Replica {
 public:
  struct Node {
    std::string id;
    RecordRef record;
    // At the replica's tick.
    glm::dmat4x3 world_from_node{1};
    Node* parent = nullptr;
    Node* first_child = nullptr;
    Node* next_sibling = nullptr;
    Node* previous_sibling = nullptr;
    // Small, and unlike that of any other living node. A removed node's is used again.
    uint32_t number = 0;
    // The rest takes its ancestors into account.
    uint32_t layers = 1;
    uint32_t layers_of_children = 1;
    float opacity = 1;
    uint8_t draw_group = 0;
    bool visible = true;
    bool sensed = true;
    // By an animation, a motion or a spin.
    bool animated = false;
    // By the shot.
    bool ghost = false;
    bool isolated = false;
  };

  struct Changes {
    // Added, edited, moving, or changed with an ancestor. They last until the next update.
    std::vector<const Node*> nodes;
    // Those of them that the shot overrides, or did, in a way that may have changed.
    absl::flat_hash_set<const Node*> overridden;
    // Those of them that differ only in how some of their parts show.
    absl::flat_hash_map<const Node*, PartChange> restyled;
    // Their numbers, which some of `nodes` may have taken over.
    std::vector<uint32_t> removed_nodes;
    // Added, edited or removed.
    absl::flat_hash_set<std::string> materials;
  };

  explicit Replica(assets::AssetCache& cache) : cache_(cache) {}
  Replica(const Replica&) = delete;

  Changes Update(Delta delta, std::shared_ptr<const Shot> shot);
  // The same state, as another shot sees it.
  Changes Update(std::shared_ptr<const Shot> shot);

  // The rest needs one update first.
  // What an update that is not everything would replace, and what its tick would move.
  std::vector<RecordChange> ChangesBy(const Delta& next) const;
  // Null if there is none.
  RecordRef RecordOf(const Key& key) const;
  Records AllRecords() const;

  const Position& position() const { return position_; }
  const CommitTimestamp& timestamp() const { return timestamp_; }
  const Settings& settings() const { return settings_->core<Settings>(); }
  const TrailPaths& trails() const { return trails_; }
  // They last until the next update.
  std::span<const EmitterView> particles() const {
    return particles_ == nullptr ? std::span<const EmitterView>() : *particles_;
  }
  // Whether a later tick would move a node.
  bool moving() const { return !moving_.empty(); }

  // Null if there is none.
  const Node* Find(std::string_view id) const { return FindMutable(id); }
  const Node& NodeNumbered(uint32_t number) const { return nodes_[number]; }
  // In no order.
  std::vector<const Node*> AllNodes() const { return {by_id_.begin(), by_id_.end()}; }
  // The IDs of the nodes that have a camera.
  const std::set<std::string>& cameras() const { return cameras_; }
  // Those with a light, a probe, a panel or a seat, hidden ones included, by ID.
  const std::map<std::string, const Node*>& fixtures() const { return fixtures_; }
  // The rotations of a node and its ancestors, free of their scales.
  glm::dquat WorldRotationOf(const Node& node) const;

  // Empty if the shot has none for it.
  const ResolvedOverrides& OverridesOf(const Node& node) const;
  // With the shot's overrides. It lasts until the next update.
  Poser PoserOf(const Node& node, const Drawable& drawable) const;
  // For a part that it has, or with an empty name for the node itself.
  PosedPart PartOf(const Node& node, const std::string& name) const;
  static glm::dmat4 WorldFromPart(const Node& node, const PosedPart& part);
  // What the part, or with an empty name the node, has or inherits. Empty for none.
  static std::string CategoryOf(const Node& node, const std::string& part);
  // What the shot makes of a surface that is not isolated.
  enum class Others { kShown, kGhosted, kHidden };
  Others others() const { return others_; }
  // The scene material that is shown in place of `own`, by an override of the node or of its part.
  // Either may be empty.
  const std::string& MaterialOf(const Node& node, const std::string& own,
                                const Override& of_part = {}) const;
  float pixel_ratio() const { return shot_ == nullptr ? 1 : shot_->pixel_ratio; }
  // With the shot's patch. Null if the scene has no such material.
  std::shared_ptr<const assets::Surface> SurfaceOf(const std::string& material) const;
  // What a primitive of a drawable of `node` shows if it has no scene material. `poser` is null for
  // a model at rest. A material that a clip changes is a new object each time.
  assets::SurfaceRef OwnSurfaceOf(const Node& node, const Drawable& drawable,
                                  const assets::SurfaceRef& rest, const Poser* poser) const;
  // Its material in the file, by the variant.
  const assets::SurfaceRef& RestSurfaceOf(const Node& node, const Drawable& drawable,
                                          const assets::Primitive& primitive) const;

 private:
  struct MaterialEntry {
    RecordRef record;
    // With the shot's patch.
    std::shared_ptr<const assets::Surface> surface;
  };
  // Hashes and compares nodes by ID, so that the table need not hold the IDs again.
  struct ById {
    using is_transparent = void;

    static std::string_view Id(std::string_view id) { return id; }
    static std::string_view Id(const Node* node) { return node->id; }
    size_t operator()(const auto& key) const { return absl::Hash<std::string_view>()(Id(key)); }
    bool operator()(const auto& a, const auto& b) const { return Id(a) == Id(b); }
  };
  using NodeSet = absl::flat_hash_set<Node*>;

  Node* FindMutable(std::string_view id) const;
  Node& FindOrAdd(const std::string& id);
  void AddDeletions(Delta& delta) const;
  // By node ID.
  using OverrideTable = absl::flat_hash_map<std::string, std::shared_ptr<const ResolvedOverrides>>;

  void SwitchShot(std::shared_ptr<const Shot> shot, NodeSet& nodes, Changes& changes);
  // Looks up those of the shot's overrides that `table` lacks, or has for another model.
  void ResolveOverrides(OverrideTable table, NodeSet& nodes, Changes& changes);
  void NoteOverride(const std::string& id, const PartChange& change, NodeSet& nodes,
                    Changes& changes) const;
  void RemoveNode(const std::string& id, Changes& changes);
  void UpdateMaterial(const std::string& id);
  void UpdateNodes(const NodeSet& nodes, Changes& changes);
  void Place(Node& node, Changes& changes);

  assets::AssetCache& cache_;
  Position position_;
  CommitTimestamp timestamp_;
  RecordRef settings_;
  std::shared_ptr<const Shot> shot_;
  OverrideTable overrides_;
  // Those of the other shots that are in use, since views take turns.
  std::map<std::weak_ptr<const Shot>, OverrideTable, std::owner_less<>> other_overrides_;
  Others others_ = Others::kShown;
  TrailPaths trails_;
  std::shared_ptr<const ParticleView> particles_;
  // By number.
  std::deque<Node> nodes_;
  std::vector<uint32_t> free_numbers_;
  absl::flat_hash_set<Node*, ById, ById> by_id_;
  NodeSet moving_;
  absl::flat_hash_map<std::string, MaterialEntry> materials_;
  std::set<std::string> cameras_;
  std::map<std::string, const Node*> fixtures_;
};

}  // namespace scenecast::scene
