// Runs a view's picks and inputs in their order, so that one which waits for a worker or a commit
// does not stop the view's other requests from being read.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "server/base/call/call_scope.h"

namespace scenecast::stream {

// Use it from one thread, whose call its tasks then work for. When it goes, it finishes the
// waiting tasks first.
class InputQueue {
 public:
  using Task = std::function<void()>;

  // Runs it on the queue's own thread. While too many wait, so does this.
  void Post(Task task);

 private:
  void Serve(const std::stop_token& stop);

  const CallInfo call_ = CurrentCall();
  std::mutex mutex_;
  std::condition_variable_any changed_;

  std::deque<Task> tasks_;
  // It starts with the first task.
  std::jthread thread_;
};

}  // namespace scenecast::stream
