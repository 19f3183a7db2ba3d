#include "server/stream/ticker.h"

namespace scenecast::stream {

Ticker::Ticker(std::shared_ptr<scene::Scene> scene)
    : scene_(std::move(scene)), thread_([this] { Run(); }) {}

Ticker::~Ticker() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void Ticker::Wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  wake_.notify_one();
}

void Ticker::Run() {
  // Even when it is behind, it rests long enough for a waiting commit to get its turn.
  constexpr double kShortestRest = 0.002;
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    woken_ = false;
    lock.unlock();
    const std::optional<double> seconds = scene_->Simulate();
    lock.lock();
    if (seconds) {
      wake_.wait_for(lock, Seconds(std::max(*seconds, kShortestRest)), [&] { return stopping_; });
    } else {
      wake_.wait(lock, [&] { return stopping_ || woken_; });
    }
  }
}

}  // namespace scenecast::stream
