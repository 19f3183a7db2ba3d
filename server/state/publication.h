// One change of what a scene's readers see, for those who listen.
#pragma once

#include "server/simulation/simulation.h"
#include "server/transaction/operation_context.h"

namespace scenecast::scene {

struct Publication {
  // Null unless it is a commit that edits.
  RevisionRef revision{};
  UndoStep undo_step = UndoStep::kNone;
  // The scene is a follower, and this came from its leader.
  bool replicated = false;
  // The digests of new uploads.
  std::span<const std::string> uploads{};
  // The tick before it, and where it leaves the scene.
  uint64_t start = 0;
  Position reached{};
};

// Both functions run under the scene's commit lock.
class PublishListener {
 public:
  virtual ~PublishListener() = default;

  // Before any reader can see the change. Readers wait meanwhile, so it must be quick, and must not
  // read the published state.
  virtual void OnPublish(const Publication& publication) = 0;
  virtual void AfterPublish(const Publication& /*publication*/) {}
};

}  // namespace scenecast::scene
