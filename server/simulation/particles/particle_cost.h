// What emitters take, counted before they run so that too much can be refused.
#pragma once

#include <set>

#include "server/base/limits/limits.h"
#include "server/simulation/particles/emitter_group.h"

namespace scenecast::scene {

// Of testing one path against one collider, or one face of a mesh. No estimate has this, so it is
// counted as it is done.
inline constexpr uint64_t kWorkOfATest = 10;

// For an emitter that has this many, in the units below.
double WorkOfATick(const EmitterSpec& spec, size_t particles);

// Work is in units of one plain particle for one tick. It is an estimate, and takes every pool as
// full.
class ParticleCost {
 public:
  ParticleCost(const Limits& limits, const EffectLibrary& library, uint64_t ticks)
      : limits_(limits), library_(library), ticks_(ticks) {}

  // For an emitter that will be there when the commit ends.
  void AddRunning(const EmitterSpec& spec);
  // For a sub-emitter that is playing already. Those have caps of their own.
  void AddSubEmitter(const EmitterSpec& spec);
  // For one that the commit starts, though it may also kill it.
  void AddStart(const EmitterSpec& spec, double most_prewarm_seconds = HUGE_VAL);
  void AddBurst(const EmitterSpec& spec, uint32_t count);
  void AddWork(double work) { work_ += work; }
  // Its texture stays in use.
  void AddTexture(const EmitterDesign& design);

  uint64_t particles() const { return particles_; }
  double work() const { return work_; }
  // Whether some emitter that it has counted, or a sub-effect of one, may collide.
  bool collides() const { return collides_; }
  // LIMIT_EXCEEDED, naming the limit.
  absl::Status Check();

 private:
  void AddSubEffects();

  const Limits& limits_;
  const EffectLibrary& library_;
  const uint64_t ticks_{};
  uint64_t emitters_ = 0;
  uint64_t lighting_emitters_ = 0;
  uint64_t particles_ = 0;
  double work_ = 0;
  bool collides_ = false;
  std::set<assets::TextureMap> textures_;
  // Their names, and the quickest time scale of anything that may start them.
  std::set<std::string> sub_effects_;
  double sub_time_scale_ = 0;
};

}  // namespace scenecast::scene
