// The hierarchy of a scene, kept in step on a thread of its own.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <thread>

#include <scenecast/remote_scene.h>

namespace scenecast::viewer {

class Outline {
 public:
  struct Entry {
    std::string parent;
    // Of the last change to it.
    uint64_t revision = 0;
    // The revision that last wrote its model, or 0 if it has none.
    uint64_t model = 0;
  };
  struct Tree {
    std::map<std::string, Entry> nodes;
    // By the parent's ID, which is empty for the roots.
    std::map<std::string, std::set<std::string>> children;
    // By ID: those with a note or a viewpoint.
    std::map<std::string, Node> reviews;
  };

  // `wake` is called on its thread after each change.
  Outline(RemoteScene scene, std::function<void()> wake);

  void Read(const std::function<void(const Tree&)>& read) const;

 private:
  void Run(const RemoteScene& scene, const std::stop_token& stop,
           const std::function<void()>& wake);
  void Apply(const Change& change, uint64_t revision);

  mutable std::mutex mutex_;
  Tree tree_;
  std::jthread thread_;
};

}  // namespace scenecast::viewer
