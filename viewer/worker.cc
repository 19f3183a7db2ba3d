#include "viewer/worker.h"

#include <utility>

namespace scenecast::viewer {

Worker::Worker(std::function<void()> wake)
    : thread_([this, wake = std::move(wake)](const std::stop_token& stop) { Run(stop, wake); }) {}

void Worker::Post(const std::string& name, Job job) {
  const std::lock_guard lock(mutex_);
  std::erase_if(jobs_, [&](const auto& waiting) { return waiting.first == name; });
  jobs_.emplace_back(name, std::move(job));
  posted_.notify_one();
}

bool Worker::RunSequels() {
  std::unique_lock lock(mutex_);
  const std::deque<Sequel> sequels = std::exchange(sequels_, {});
  lock.unlock();
  for (const Sequel& sequel : sequels) sequel();
  return !sequels.empty();
}

void Worker::Run(const std::stop_token& stop, const std::function<void()>& wake) {
  std::unique_lock lock(mutex_);
  while (posted_.wait(lock, stop, [&] { return !jobs_.empty(); }) && !stop.stop_requested()) {
    const Job job = std::move(jobs_.front().second);
    jobs_.pop_front();
    lock.unlock();
    Sequel sequel = job();
    lock.lock();
    if (!sequel) continue;
    sequels_.push_back(std::move(sequel));
    wake();
  }
}

}  // namespace scenecast::viewer
