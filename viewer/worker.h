// Makes the calls that would hold up the window.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <string>
#include <thread>

namespace scenecast::viewer {

// For the main thread.
class Worker {
 public:
  // Runs on the main thread. It may be null.
  using Sequel = std::function<void()>;
  // Runs on the worker's, one at a time.
  using Job = std::function<Sequel()>;

  // `wake` is called on the worker's thread when there is a sequel.
  explicit Worker(std::function<void()> wake);

  // It takes the place of a waiting job of the same name, which keeps their number small.
  void Post(const std::string& name, Job job);
  // Whether there were any.
  bool RunSequels();

 private:
  void Run(const std::stop_token& stop, const std::function<void()>& wake);

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<std::pair<std::string, Job>> jobs_;
  std::deque<Sequel> sequels_;
  std::jthread thread_;
};

}  // namespace scenecast::viewer
