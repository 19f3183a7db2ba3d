// A follower's copy of a scene, with the hierarchy worked out and one shot's overrides applied.
#pragma once

#include <deque>
#include <set>
#include <span>

#include <absl/container/flat_hash_set.h>

#include "server/components/drawables/drawable.h"
#include "server/components/settings/settings.h"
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
    // By an animation, a motion or a spin.
    bool animated = false;
  };

  struct Changes {
    // Added, edited, moving, or changed with an ancestor. They last until the next update.
    std::vector<const Node*> nodes;
    // Those of them that the shot overrides, or did, in a way that may have changed.
    absl::flat_hash_set<const Node*> overridden;
    // Their numbers, which some of `nodes` may have taken over.
    std::vector<uint32_t> removed_nodes;
    // Added, edited or removed.
    absl::flat_hash_set<std::string> materials;
  };

  explicit Replica(assets::AssetCache& cache) : cache_(cache) {}
  Replica(const Replica&) = delete;

  Changes Update(Delta delta, std::shared_ptr<const Shot> shot);

  // The rest needs one update first.
  // What an update that is not everything would replace, and what its tick would move.
  std::vector<RecordChange> ChangesBy(const Delta& next) const;
  // Null if there is none.
  RecordRef RecordOf(const Key& key) const;
  Records AllRecords() const;

  const Position& position() const { return position_; }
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

  // The scene material that a component of `node` shows in place of `own`. Either may be empty.
  const std::string& MaterialOf(const Node& node, const std::string& own) const;
  float pixel_ratio() const { return shot_ == nullptr ? 1 : shot_->pixel_ratio; }
  // With the shot's patch. Null if the scene has no such material.
  std::shared_ptr<const assets::Surface> SurfaceOf(const std::string& material) const;
  // What a primitive of a drawable of `node` shows if it has no scene material.
  const std::shared_ptr<const assets::Surface>& OwnSurfaceOf(
      const Node& node, const Drawable& drawable, const assets::Primitive& primitive) const;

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
  void SwitchShot(std::shared_ptr<const Shot> shot, NodeSet& nodes, Changes& changes);
  void NoteOverride(const std::string& id, NodeSet& nodes, Changes& changes) const;
  void RemoveNode(const std::string& id, Changes& changes);
  void UpdateMaterial(const std::string& id);
  void UpdateNodes(const NodeSet& nodes, Changes& changes);
  void Place(Node& node, Changes& changes);
  const v1::NodeOverride& OverrideOf(const Node& node) const;

  assets::AssetCache& cache_;
  Position position_;
  RecordRef settings_;
  std::shared_ptr<const Shot> shot_;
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
