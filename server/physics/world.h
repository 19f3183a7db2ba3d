// Rigid bodies, simulated by Bullet. This header shows nothing of it.
#pragma once

#include <map>

#include "server/physics/joints/joint_settings.h"
#include "server/physics/settings.h"

namespace scenecast::physics {

struct Contact {
  // On the second, with the normal toward the first.
  glm::dvec3 point{0};
  glm::dvec3 normal{0};
  double depth = 0;
  double impulse = 0;
};
// By the numbers of the two, of which the lower is first.
using Contacts = std::map<std::pair<uint64_t, uint64_t>, Contact>;

struct RayHit {
  uint64_t number = 0;
  glm::dvec3 point{0};
  glm::dvec3 normal{0};
};

// Not thread-safe. The same calls give the same results, to the bit. The caller numbers the
// colliders, from 1, and a call that names one needs it to be there. Contacts and queries name the
// parts of a compound body, and other calls the body.
class World {
 public:
  explicit World(uint64_t most_pairs);
  World(const World&) = delete;
  ~World();

  void SetGravity(const glm::dvec3& gravity);
  // Adds it at `frame`, or changes it and leaves it where it is. These four wake all that is near.
  void Put(uint64_t number, const Settings& settings, const Frame& frame);
  void Remove(uint64_t number);
  // Only the frame counts for one that is not dynamic.
  void Teleport(uint64_t number, const State& state);
  // A kinematic one gets there in the next step, and a static one at once.
  void Move(uint64_t number, const Frame& frame);

  // These are for dynamic ones. The first wakes nothing else.
  void Set(uint64_t number, const State& state);
  void Push(uint64_t number, const glm::dvec3& impulse, const std::optional<glm::dvec3>& at,
            const glm::dvec3& angular_impulse);
  void Hold(uint64_t number, const std::optional<Spring>& spring);
  State StateOf(uint64_t number) const;

  // Joints have numbers of their own. One does nothing while a body of it is missing, or neither is
  // dynamic. Each wakes the bodies if it changes anything.
  void PutJoint(uint64_t number, const JointSettings& settings, const JointEnd& first,
                const JointEnd& second);
  void RemoveJoint(uint64_t number);

  void Step(double seconds);
  // Whether a step could change anything.
  bool active() const;
  // How many bodies are held still, because they would make more than `most_pairs`.
  size_t frozen_bodies() const;

  // As the last step found them, with the triggers that it crossed. Those of `earlier` go on until
  // they have clearly parted.
  Contacts FindContacts(const Contacts& earlier) const;
  // It passes through triggers.
  std::optional<RayHit> CastRay(const glm::dvec3& from, const glm::dvec3& to, uint32_t mask) const;
  // In rising order.
  std::vector<uint64_t> FindOverlaps(const Shape& shape, const Frame& frame, uint32_t mask) const;
  // At least those whose bounds reach into the box, apart from triggers. They are in no order.
  std::vector<MovingCollider> FindNear(const glm::dvec3& low, const glm::dvec3& high,
                                       uint32_t mask) const;

 private:
  struct Parts;

  const std::unique_ptr<Parts> parts_;
};

}  // namespace scenecast::physics
