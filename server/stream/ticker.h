// Keeps a viewed scene's particles up with its realtime clock.
#pragma once

#include <thread>

#include "server/scene/scene.h"

namespace scenecast::stream {

// It has a thread of its own, so a heavy scene slows neither the renderer nor any other scene. That
// sleeps while there is nothing to simulate.
class Ticker {
 public:
  explicit Ticker(std::shared_ptr<scene::Scene> scene);
  Ticker(const Ticker&) = delete;
  ~Ticker();

  // Call it when the scene's clock may have started, or a commit may have added particles.
  void Wake();

 private:
  void Run();

  const std::shared_ptr<scene::Scene> scene_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool woken_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace scenecast::stream
