// A shot's overrides for one node, looked up in the node's model.
#pragma once

#include "server/components/drawables/drawable.h"
#include "server/replica/overrides.h"

namespace scenecast::scene {

// The parts of a node's model that look different, each with those below it.
struct PartChange {
  bool all = false;
  std::vector<size_t> parts;

  void Add(const PartChange& other) {
    all = all || other.all;
    parts.insert(parts.end(), other.parts.begin(), other.parts.end());
  }
};

// What the model lacks is left out.
struct ResolvedOverrides {
  Override own;
  std::optional<std::string> variant;
  // The rest is for this drawable, which is null if the node has no model or mesh.
  std::shared_ptr<const Drawable> body;
  PartOverrides parts;
  // With those of the drawable under them. Null if the shot has none.
  std::shared_ptr<const ModelMaterials> materials;
  bool isolates = false;
};

// For a visitor, isolating a part that the scene hides does nothing, as for one that is missing.
ResolvedOverrides Resolve(const NodeOverrides& overrides, const RecordRef& node, bool visitor,
                          assets::AssetCache& cache);

// It costs as much as they have overrides. Nothing if they draw the same.
std::optional<PartChange> Difference(const ResolvedOverrides& before,
                                     const ResolvedOverrides& after);

// Nothing if the two versions of a node differ in more than their edits to parts.
std::optional<PartChange> EditedParts(const Record& before, const Record& after);

}  // namespace scenecast::scene
