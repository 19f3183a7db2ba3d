// One client's watch of a scene.
#pragma once

#include "scenecast/v1/watch.pb.h"
#include "server/history/history.h"

namespace scenecast::scene {

struct Watcher {
  // Blocks while the transport is full. False if the client has gone.
  std::function<bool(const v1::WatchEvent&)> send;
  std::function<bool()> gone;
  // The node whose subtree is all that it may read. Empty for the whole scene.
  std::string readable{};
  // If not, it can resume only from the present.
  bool may_replay = true;
  // The `resume_key` of the events from a position on. Null for none.
  std::function<std::string(const Position&)> resume_key{};
};

// Returns when the client goes or the scene closes. A stalled client holds one event, and the scene
// holds nothing more for it.
absl::Status RunWatch(History& history, const v1::WatchRequest& request, const Watcher& watcher);

}  // namespace scenecast::scene
