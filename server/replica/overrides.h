// A shot's overrides for nodes and parts, compiled, and checked against a scene.
#pragma once

#include "scenecast/v1/shot.pb.h"
#include "server/components/materials/model_materials.h"
#include "server/components/parts/override.h"
#include "server/model/lookup.h"

namespace scenecast::scene {

// All that a shot says of one node and its parts.
struct NodeOverrides {
  Override own;
  std::optional<std::string> variant;
  float explode = 0;
  MaterialPatches materials;
  // Later ones count over earlier ones, and the named over the rules.
  std::vector<std::pair<v1::PartFilter, Override>> rules;
  std::vector<std::pair<std::string, Override>> named;
};

// By node ID.
using ShotOverrides = absl::flat_hash_map<std::string, NodeOverrides>;

absl::StatusOr<ShotOverrides> CompileOverrides(const v1::Shot& shot);

// Checks that a scene has what overrides name. An error's field is one of Shot's.
class OverrideChecker {
 public:
  // A visitor hears of no part that the scene hides.
  OverrideChecker(const Lookup& scene, assets::AssetCache& cache, bool visitor)
      : scene_(scene), cache_(cache), visitor_(visitor) {}

  // Of a node or a part. Unlike a check that fails, it does not search for the nearest name.
  bool Exists(const std::string& key) const;
  absl::Status CheckEntry(const std::string& key, const v1::NodeOverride& change) const;
  absl::Status CheckRule(int number, const v1::PartRule& rule) const;
  absl::Status CheckMaterial(const std::string& id, const v1::Material& patch) const;

 private:
  absl::Status CheckFieldsOf(const v1::NodeOverride& change, const Record& node) const;
  absl::Status CheckPartShows(const std::string& field, const Record& node,
                              const std::string& name) const;

  const Lookup& scene_;
  assets::AssetCache& cache_;
  const bool visitor_;
};

// A material with a shot's patch over it.
absl::StatusOr<RecordRef> PatchedMaterial(const Record& material, const v1::Material& patch,
                                          assets::AssetCache& cache);

}  // namespace scenecast::scene
