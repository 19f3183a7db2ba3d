// One viewer's body, camera and HUD.
#pragma once

#include <map>

#include "scenery.h"

namespace voxels {

// Each method that takes an edit adds to it.
class Player {
 public:
  // What its input asks of the world.
  enum class Wish { kNone, kMine, kPlace, kRain, kTime };

  Player(const sc::InputEvent& joined, const glm::dvec3& spawn, sc::Edit& edit);

  const std::string& id() const { return id_; }
  const sc::InputEvent& joined() const { return joined_; }
  Block holding() const;
  bool swims() const { return position_.y < kSeaLevel; }
  // From its eye, as far as it reaches.
  sc::RayCast Gaze() const;
  bool IsIn(const glm::ivec3& block) const;

  Wish Take(const sc::InputEvent& event);
  // Sends what has changed. `pose` is its body's, and `target` the block that it looks at.
  void Update(const Terrain& terrain, const sc::NodePose& pose,
              const std::optional<glm::ivec3>& target, double seconds, const std::string& news,
              bool raining, sc::Edit& edit);

 private:
  Wish TakeControl(const std::string& name, double value);
  Wish TakePointer(const sc::PointerInput& pointer, const sc::InputEvent& event);
  double Held(const char* name) const;
  glm::dquat Facing() const;
  sc::Body Gait(const sc::NodePose& pose, sc::Edit& edit);
  void ShowHud(const std::string& news, sc::Edit& edit);
  // Unless it is what was last sent for that part.
  void Send(const std::string& part, const sc::Node& node, sc::Edit& edit,
            const sc::Paths& clear = {});

  const sc::InputEvent joined_;
  const std::string id_;
  glm::dvec3 position_;
  // In radians: to the left, and up.
  glm::dvec2 look_{0, -0.2};
  int slot_ = 0;
  // Keys, buttons and sticks, by name.
  std::map<std::string, double> held_;
  bool jumps_ = false;
  // It has used a finger, so it gets buttons.
  bool touches_ = false;
  std::map<std::string, sc::Node> sent_;
};

}  // namespace voxels
