// A named state of a scene. It shares its records with the scene for as long as they are unchanged.
#pragma once

#include <map>

#include "scenecast/v1/checkpoint.pb.h"
#include "server/scene/record.h"

namespace scenecast::scene {

struct Checkpoint {
  v1::Checkpoint info;
  Records records;
  // As if it shared nothing.
  std::shared_ptr<MemoryBudget::Account> memory{};
};

using Checkpoints = std::map<std::string, std::shared_ptr<const Checkpoint>>;

// CHECKPOINT_NOT_FOUND, for the field that has `name`.
absl::StatusOr<std::shared_ptr<const Checkpoint>> FindCheckpoint(const Checkpoints& all,
                                                                 const char* field,
                                                                 const std::string& name);

}  // namespace scenecast::scene
