// A follower's copy of a scene, with the hierarchy worked out and one shot's overrides applied.
#pragma once

#include <set>

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "server/scene/delta.h"
#include "server/scene/drawable.h"
#include "server/scene/settings.h"
#include "server/scene/shot.h"

namespace scenecast::scene {

// Not thread-safe. An update costs what changed, not what the scene holds.
class Replica {
 public:
  struct Node {
    std::string id;
    RecordRef record;
    glm::dmat4 world_from_node{1};
    // The rotations of the node and its ancestors, free of their scales.
    glm::dquat world_rotation{1, 0, 0, 0};
    // Whether it and all its ancestors are visible.
    bool visible = true;

    Node* parent = nullptr;
    absl::flat_hash_set<Node*> children;
  };

  struct Changes {
    // Added, edited, or moved or hidden with an ancestor. They last until the next update.
    std::vector<const Node*> nodes;
    std::vector<std::string> removed_nodes;
    // Added, edited or removed.
    absl::flat_hash_set<std::string> materials;
  };

  explicit Replica(assets::AssetCache& cache) : cache_(cache) {}

  Changes Update(Delta delta, std::shared_ptr<const Shot> shot);

  // The rest needs one update first.
  const Position& position() const { return position_; }
  const Settings& settings() const { return settings_->core<Settings>(); }
  const absl::node_hash_map<std::string, Node>& nodes() const { return nodes_; }
  // The IDs of the nodes that have a camera.
  const std::set<std::string>& cameras() const { return cameras_; }

  // The scene material that a drawable of `node` shows, or empty for its model's own.
  const std::string& MaterialOf(const Node& node, const Drawable& drawable) const;
  // What one part of that drawable shows.
  const std::shared_ptr<const assets::Surface>& SurfaceOf(const Node& node,
                                                          const Drawable& drawable,
                                                          const assets::ModelPart& part) const;

 private:
  struct Material {
    RecordRef record;
    // With the shot's patch.
    std::shared_ptr<const assets::Surface> surface;
  };
  using IdSet = absl::flat_hash_set<std::string>;

  void AddDeletions(Delta& delta) const;
  void SwitchShot(std::shared_ptr<const Shot> shot, IdSet& nodes, IdSet& materials);
  void RemoveNode(const std::string& id, Changes& changes);
  void UpdateMaterial(const std::string& id);
  void UpdateNodes(const IdSet& ids, Changes& changes);
  void Place(Node& node, Changes& changes);
  const v1::NodeOverride& OverrideOf(const Node& node) const;

  assets::AssetCache& cache_;
  Position position_;
  RecordRef settings_;
  std::shared_ptr<const Shot> shot_;
  absl::node_hash_map<std::string, Node> nodes_;
  absl::flat_hash_map<std::string, Material> materials_;
  std::set<std::string> cameras_;
};

}  // namespace scenecast::scene
