// How a scene's steps reach a scene on another server that imitates it.
#pragma once

#include <condition_variable>
#include <mutex>

#include "server/scene/physics/body_view.h"
#include "server/scene/physics/grip.h"
#include "server/scene/position.h"
#include "server/scene/sharing/revision.h"

namespace scenecast::scene {

// From one state that a scene has published to a later one. fleet.proto defines the members.
struct Step {
  // In order.
  std::vector<RevisionRef> revisions;
  v1::CommitRequest effects;
  uint64_t start = 0;
  Position reached;
  std::shared_ptr<const BodyView> bodies;
  std::vector<std::string> assets{};
};

// A step as it arrives.
struct Imitation : Step {
  // In place of the revisions. A null record was deleted.
  Records changes;
};

// The steps that wait to be sent. Thread-safe.
class Relay {
 public:
  explicit Relay(uint64_t most_bytes) : most_bytes_(most_bytes) {}

  // Once several wait it is merged into the last, so a slow imitator skips states.
  void Add(Step step);
  // It returns early for a step, or for Wake.
  void Wait(Seconds most);
  void Wake();
  // Nothing, for good, once the revisions behind the first step have outgrown `most_bytes`.
  std::optional<std::vector<Step>> Take();

 private:
  const uint64_t most_bytes_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool woken_ = false;
  std::vector<Step> steps_;
  uint64_t bytes_ = 0;
};

// What an imitating scene asks of the one that it imitates. Thread-safe. As in Scene.
class Original {
 public:
  virtual ~Original() = default;

  virtual std::optional<Grip> Grab(const std::string& id, const std::string& viewer,
                                   const glm::dvec3& anchor) = 0;
  virtual void Drag(const Grip& grip, const glm::dvec3& target) = 0;
  virtual void Release(const Grip& grip, const std::optional<glm::dvec3>& velocity) = 0;
};

}  // namespace scenecast::scene
