// The sandbox's scene.
#pragma once

#include <random>

#include <scenecast/scenecast.h>

namespace sandbox {

namespace sc = scenecast;

// What its buttons switch.
struct Switches {
  bool gravity = true;
  bool night = false;
  bool effects = true;
  bool lift = false;
};

// Its methods throw absl::BadStatusOrAccess if the server refuses something.
class World {
 public:
  explicit World(const sc::RemoteScene& scene);

  // Each adds to `edit`.
  void Build(sc::Edit& edit);
  void Show(const Switches& switches, sc::Edit& edit) const;
  // Past a cap, the oldest goes.
  void Spawn(bool crate, sc::Edit& edit);

 private:
  double Between(double low, double high);
  sc::Node Ball(const glm::dvec3& position);
  sc::Node Crate(const glm::dvec3& position);

  const sc::Asset checker_;
  const sc::Asset hologram_;
  const sc::Asset scanlines_;
  std::mt19937 random_{7};
  int spawned_ = 0;
};

}  // namespace sandbox
