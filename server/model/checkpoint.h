// A named state of a scene. It shares its records with the scene for as long as they are unchanged.
#pragma once

#include "scenecast/v1/checkpoint.pb.h"
#include "server/base/limits/memory_budget.h"
#include "server/model/record.h"

namespace scenecast::scene {

struct Checkpoint {
  v1::Checkpoint info;
  Records records;
  // As if it shared nothing.
  std::shared_ptr<MemoryBudget::Account> memory{};
};
using CheckpointRef = std::shared_ptr<const Checkpoint>;

}  // namespace scenecast::scene
