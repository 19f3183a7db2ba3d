// Group commit: the jobs that arrive while one group is being done form the next.
#pragma once

#include <condition_variable>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace scenecast {

// Thread-safe. It has no thread: one of the waiting callers does the work of all. Each caller waits
// for its own jobs, which bounds the queue.
template <typename Job>
class Combiner {
 public:
  // Returns once some caller's `work` has been given these, in their order, and has returned.
  template <typename Work>
  void Run(std::span<Job> jobs, const Work& work) {
    std::unique_lock lock(mutex_);
    for (Job& job : jobs) waiting_.push_back(&job);
    const uint64_t group = started_;
    turn_.wait(lock, [&] { return finished_ >= group; });
    if (started_ == group) {
      ++started_;
      const std::vector<Job*> taken = std::exchange(waiting_, {});
      lock.unlock();
      work(taken);
      lock.lock();
      ++finished_;
      turn_.notify_all();
    }
    turn_.wait(lock, [&] { return finished_ > group; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable turn_;
  std::vector<Job*> waiting_;
  // Counts of groups.
  uint64_t started_ = 0;
  uint64_t finished_ = 0;
};

}  // namespace scenecast
