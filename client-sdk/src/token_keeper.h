// Keeps a client's connection tokens from expiring while it is idle, so that it keeps its owned
// nodes and its undo.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include <absl/status/status.h>

namespace scenecast {

// Thread-safe. Its one thread starts with the first token.
class TokenKeeper {
 public:
  // One attempt, which it gives up when asked to stop.
  using Renew = std::function<absl::Status(const std::string& scene, const std::string& token,
                                           const std::stop_token& stop)>;

  explicit TokenKeeper(Renew renew) : renew_(std::move(renew)) {}

  // For as long as the result is held. `idle` is the time in which the token would expire.
  std::shared_ptr<void> Keep(std::string scene, std::string token, std::chrono::seconds idle);

 private:
  struct Entry {
    std::string scene;
    std::string token;
    std::chrono::milliseconds interval;
    std::chrono::steady_clock::time_point due;
  };

  void Run(const std::stop_token& stop);

  const Renew renew_;
  std::mutex mutex_;
  std::condition_variable_any added_;
  bool has_new_ = false;
  std::list<std::weak_ptr<Entry>> entries_;
  std::jthread thread_;
};

}  // namespace scenecast
