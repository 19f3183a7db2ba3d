// A named state of a scene. It shares its records with the scene for as long as they are unchanged.
#pragma once

#include "scenecast/v1/checkpoint.pb.h"
#include "server/base/limits/memory_budget.h"
#include "server/model/record.h"

namespace scenecast::v1 {
class StoredLiveState;
}

namespace scenecast::scene {

struct Checkpoint {
  v1::Checkpoint info;
  Records records;
  // As if it shared nothing.
  std::shared_ptr<MemoryBudget::Account> memory{};
  // Null unless it is live. It comes with the uploads that only it may name.
  std::shared_ptr<const v1::StoredLiveState> live_state{};
  std::vector<store::BlobRef> live_blobs{};
};
using CheckpointRef = std::shared_ptr<const Checkpoint>;

}  // namespace scenecast::scene
