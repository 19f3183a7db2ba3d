#include "server/scene/ticker.h"

#include <thread>

namespace scenecast::scene {

class Ticker::Thread {
 public:
  explicit Thread(WorkingState& state) : state_(state) {}

  void Wake() {
    const std::lock_guard lock(mutex_);
    woken_ = true;
    wake_.notify_one();
  }

 private:
  void Run(const std::stop_token& stop) {
    // Even when it is behind, it rests long enough for a waiting commit to get its turn.
    constexpr double kShortestRest = 0.002;
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      woken_ = false;
      lock.unlock();
      const std::optional<double> seconds = state_.RunDueTicks();
      lock.lock();
      if (seconds) {
        wake_.wait_for(lock, stop, Seconds(std::max(*seconds, kShortestRest)),
                       [] { return false; });
      } else {
        wake_.wait(lock, stop, [&] { return woken_; });
      }
    }
  }

  WorkingState& state_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  bool woken_ = false;
  const Subscription changes_ = state_.published.observers().Add([this](const auto&) { Wake(); });
  std::jthread thread_{[this](const std::stop_token& stop) { Run(stop); }};
};

Subscription Ticker::Run() {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Thread> thread = thread_.lock();
  if (thread == nullptr) thread_ = thread = std::make_shared<Thread>(state_);
  thread->Wake();
  return thread;
}

}  // namespace scenecast::scene
