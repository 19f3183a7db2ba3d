// Ways to write an emitter's varying settings.
#pragma once

#include <scenecast/types.h>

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

}  // namespace scenecast
