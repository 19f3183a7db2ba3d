// A copy of a scene that another server owns, for views of it here.
#pragma once

#include <thread>

#include "server/fleet/peers.h"
#include "server/scene/scene.h"

namespace scenecast::fleet {

class LeaderConnection;

// Thread-safe. Its scene closes as UNAVAILABLE when it goes, or when the owner does, so that views
// start again.
class Follower {
 public:
  // Returns once it has the scene as it is.
  static absl::StatusOr<std::shared_ptr<Follower>> Start(const std::string& name,
                                                         std::shared_ptr<const PeerCall> call,
                                                         const scene::Services& services,
                                                         Seconds patience);
  Follower(std::shared_ptr<scene::Scene> scene, std::shared_ptr<LeaderConnection> leader);
  Follower(const Follower&) = delete;
  ~Follower();

  const std::shared_ptr<scene::Scene>& scene() const { return scene_; }
  const std::string& owner() const;
  // Returns once it has all that the owner had. False if that does not answer.
  bool CatchUp();

 private:
  void PassInputs(scene::InputHub::Queue& inputs, const std::stop_token& stop);

  const std::shared_ptr<scene::Scene> scene_;
  const std::shared_ptr<LeaderConnection> leader_;
  std::jthread reader_;
  std::jthread inputs_;
};

}  // namespace scenecast::fleet
