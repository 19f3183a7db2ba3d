// Decodes a view on a thread of its own, into a one-slot mailbox.
#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include <scenecast/player.h>

namespace scenecast::viewer {

class FrameFeed {
 public:
  struct Delivery {
    // The newest since the last delivery, if there is one.
    std::optional<Frame> frame;
    Image image;
    // Of all the packets since the last delivery.
    uint64_t bytes = 0;
    // A change that the server refused, or why the view ended.
    absl::Status problem;
    bool ended = false;
  };

  // `wake` is called on the feed's thread when there is something to take.
  FrameFeed(View view, std::function<void()> wake);

  View& view() { return player_.view(); }
  Delivery Take();

 private:
  void Run(const std::stop_token& stop, const std::function<void()>& wake);

  Player player_;
  std::mutex mutex_;
  Delivery mailbox_;
  std::jthread thread_;
};

}  // namespace scenecast::viewer
