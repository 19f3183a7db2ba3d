#include "server/stream/input_queue.h"

namespace scenecast::stream {

void InputQueue::Post(Task task) {
  constexpr size_t kMostWaiting = 256;
  if (!thread_.joinable())
    thread_ = std::jthread([this](const std::stop_token& stop) { Serve(stop); });
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return tasks_.size() < kMostWaiting; });
  tasks_.push_back(std::move(task));
  changed_.notify_all();
}

void InputQueue::Serve(const std::stop_token& stop) {
  const CallScope scope(call_);
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !tasks_.empty(); })) {
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    changed_.notify_all();
    lock.unlock();
    task();
    lock.lock();
  }
}

}  // namespace scenecast::stream
