// Keeps the nodes of a model's parts in step with the model.
#pragma once

#include "scenecast/v1/operation.pb.h"
#include "server/transaction/transaction.h"

namespace scenecast::scene {

// The parts that have nodes, as the node's `model.part_nodes` lists them. `node` may be null.
std::vector<std::string> PartsWithNodes(const Record* node);

// Whether a patch leaves it to the server to list those parts.
bool RenewsPartNodes(const v1::NodePatch& patch);

struct PartNodeEdits {
  // For the owner's `model.part_nodes`.
  std::vector<std::string> parts;
  // Each has only what differs between the two models, so other edits to those nodes stay.
  std::vector<v1::NodePatch> writes;
  // With children before their parents.
  std::vector<std::string> deletions;
};

// For such a patch, once it has been staged. `before` is the node as it was, or null.
absl::StatusOr<PartNodeEdits> PlanPartNodes(const v1::NodePatch& patch, const Record* before,
                                            const Transaction& transaction, const Limits& limits);

}  // namespace scenecast::scene
