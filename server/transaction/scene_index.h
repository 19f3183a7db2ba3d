// What follows from a scene's records: who refers to what, and how much of each limit is used.
#pragma once

#include <map>
#include <set>

#include <absl/container/flat_hash_set.h>

#include "server/model/record.h"

namespace scenecast::scene {

struct Totals {
  uint64_t nodes = 0;
  uint64_t materials = 0;
  uint64_t instances = 0;
  uint64_t parts = 0;
  uint64_t triangles = 0;
  uint64_t geometry_bytes = 0;
  uint64_t textured_materials = 0;
  uint64_t textures = 0;
  uint64_t shaders = 0;
  uint64_t source_bytes = 0;
  Amounts amounts;

  // Of the server's memory, with the renderer's copy but with no assets.
  // docs/internals/performance.md has the figures that it rests on.
  uint64_t EstimatedBytes() const;
};

Totals TotalsOf(const Records& records);

class SceneIndex {
 public:
  // Either record may be null. Swapping the two undoes it.
  void Replace(const Key& key, const Record* before, const Record* after);

  const Totals& totals() const { return totals_; }

  // The records that refer to a node, whether or not it exists.
  const absl::flat_hash_set<Key>& UsersOfNode(const std::string& id) const;
  const std::set<std::string>& cameras() const { return cameras_; }
  // The IDs of the nodes of each client that owns any.
  const std::map<uint64_t, std::set<std::string>>& owned() const { return owned_; }
  // Nearly every node names a material, so those are only counted.
  bool IsMaterialUsed(const std::string& id) const { return material_users_.contains(id); }

 private:
  // `sign` is 1 or -1.
  void Count(const Key& key, const Record& record, int sign);
  void CountModel(const assets::Model& model, int sign);
  void CountReference(const Key& user, const Key& target, int sign);

  Totals totals_;
  std::set<std::string> cameras_;
  std::map<uint64_t, std::set<std::string>> owned_;
  absl::flat_hash_map<const assets::Model*, int64_t> model_users_;
  absl::flat_hash_map<const assets::ShaderCode*, int64_t> shader_users_;
  absl::flat_hash_map<std::string, int64_t> material_users_;
  absl::flat_hash_map<std::string, absl::flat_hash_set<Key>> node_users_;
};

}  // namespace scenecast::scene
