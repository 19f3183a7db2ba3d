// Keeps a scene's simulation up with its realtime clock.
#pragma once

#include "server/state/working_state.h"

namespace scenecast::scene {

// Thread-safe. It has one thread for as long as anyone asks it to run, so a heavy scene slows
// neither the renderer nor any other scene. That thread sleeps while there is nothing to simulate.
class Ticker {
 public:
  explicit Ticker(WorkingState& state) : state_(state) {}

  // It runs until all the results have gone, which must be before the scene does. Call it after the
  // view that starts the clock has been counted.
  Subscription Run();

 private:
  class Thread;

  WorkingState& state_;
  std::mutex mutex_;
  std::weak_ptr<Thread> thread_;
};

}  // namespace scenecast::scene
