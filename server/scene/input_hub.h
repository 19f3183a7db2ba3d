// Passes what a scene's viewers do on to those who watch for it.
#pragma once

#include <functional>
#include <map>

#include "scenecast/v1/input.pb.h"
#include "server/simulation/event_queue.h"

namespace scenecast::scene {

struct Viewer {
  // As in InputEvent.
  std::string id;
  std::string name;
};

// Thread-safe.
class InputHub {
 public:
  using Queue = EventQueue<v1::InputEvents>;

  explicit InputHub(std::function<Position()> position) : position_(std::move(position)) {}

  // Once for each view, and then Leave.
  void Join(const Viewer& viewer);
  void Leave(const Viewer& viewer);
  void Send(const Viewer& viewer, v1::InputEvent event);

  // It gets events until it is dropped.
  std::shared_ptr<Queue> Watch(const v1::InputFilter& filter, size_t capacity);

 private:
  struct Watcher : Queue {
    using Queue::Queue;
    bool moves = true;
  };
  struct Present {
    std::string name;
    size_t views = 0;
  };

  // Needs `mutex_`.
  void Broadcast(const v1::InputEvent& event);

  const std::function<Position()> position_;
  std::mutex mutex_;
  std::map<std::string, Present> present_;
  std::vector<std::shared_ptr<Watcher>> watchers_;
};

}  // namespace scenecast::scene
