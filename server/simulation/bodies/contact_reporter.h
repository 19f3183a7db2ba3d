// Tells watches when colliders begin to touch, and stop.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "scenecast/v1/contacts.pb.h"
#include "server/physics/world.h"
#include "server/simulation/event_queue.h"

namespace scenecast::scene {

// Not thread-safe. It costs nothing while nobody watches.
class ContactReporter {
 public:
  using Queue = EventQueue<v1::ContactEvents>;
  struct ContactBody {
    std::string id;
    bool trigger = false;
  };
  using Describe = std::function<ContactBody(uint64_t number)>;

  explicit ContactReporter(Describe describe) : describe_(std::move(describe)) {}

  // It gets events until it is dropped, but none of the start of what touches now. `world` may be
  // null.
  std::shared_ptr<Queue> Watch(const v1::ContactFilter& filter, size_t capacity,
                               const physics::World* world);
  // After each step.
  void Compare(const physics::World& world, uint64_t tick);
  void Publish(const Position& position) { PublishTo(watchers_, position); }

  struct Backup {
    physics::Contacts contacts;
    std::map<physics::Contacts::key_type, v1::ContactEvent> endings;
  };
  Backup BackUp() const { return watchers_.empty() ? Backup() : Backup{contacts_, endings_}; }
  // Nothing may have been published since.
  void Revert(Backup backup);

 private:
  struct Watcher : Queue {
    using Queue::Queue;
    absl::flat_hash_set<std::string> ids;
    bool triggers_only = false;
  };

  void Report(const v1::ContactEvent& event);

  const Describe describe_;
  std::vector<std::shared_ptr<Watcher>> watchers_;
  physics::Contacts contacts_;
  // For each of those, since its nodes may be gone by then.
  std::map<physics::Contacts::key_type, v1::ContactEvent> endings_;
};

}  // namespace scenecast::scene
