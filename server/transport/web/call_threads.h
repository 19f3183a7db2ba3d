// Runs the handler of each call from a browser on a thread of its own.
#pragma once

#include <future>
#include <list>

#include "server/api/backend.h"
#include "server/transport/web/web_call.h"

namespace scenecast::transport {

// For one thread at a time.
class CallThreads {
 public:
  explicit CallThreads(api::Backend& backend) : backend_(backend) {}

  // The call is ended with the handler's status.
  void Start(const std::string& method, const std::shared_ptr<WebCall>& call);
  // For all the handlers, so end their calls first.
  void Wait() { running_.clear(); }

 private:
  api::Backend& backend_;
  std::list<std::future<void>> running_;
};

}  // namespace scenecast::transport
