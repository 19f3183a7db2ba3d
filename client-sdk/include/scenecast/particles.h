// Ways to write an emitter's varying settings, and a watch on its particles.
#pragma once

#include <memory>

#include <absl/status/statusor.h>
#include <scenecast/types.h>
#include <scenecast/view.h>

namespace scenecast {

// Each particle takes one of these.
inline Amount Pick(std::vector<float> values) { return {.pick = std::move(values)}; }

// From one value to another over a particle's life.
inline Amount Eased(float start, float end, std::optional<Ease> ease = {}) {
  return {.start = start, .end = end, .ease = ease};
}

// Through values that are evenly spaced over its life.
inline Amount Keyed(std::vector<float> values, std::optional<Interpolation> interpolation = {}) {
  return {.values = std::move(values), .interpolation = interpolation};
}

// Each particle takes the next of `steps` even values, both ends included.
inline Amount Stepped(float start, float end, uint32_t steps, std::optional<bool> yoyo = {}) {
  return {.start = start, .end = end, .steps = steps, .yoyo = yoyo};
}

// The births and deaths in a scene from when it was opened. They wait on the server, up to a limit.
// It ends if its connection breaks, since events would be missing. Use it from one thread at a
// time.
class ParticleWatch {
 public:
  class Stream;

  explicit ParticleWatch(std::unique_ptr<Stream> stream);
  ParticleWatch(ParticleWatch&& other) noexcept;
  ParticleWatch& operator=(ParticleWatch&& other) noexcept;
  ~ParticleWatch();

  // All that are waiting, once there are any. After DEADLINE_EXCEEDED it can be called again, and
  // nothing is lost.
  absl::StatusOr<ParticleEvents> Next(Timeout timeout = {});

 private:
  std::unique_ptr<Stream> stream_;
};

}  // namespace scenecast
