// The reflection probe component.
#pragma once

#include "server/scene/record.h"

namespace scenecast::v1 {
class Probe;
}

namespace scenecast::scene {

// As in probe.proto.
struct Probe : Part {
  bool sphere = false;
  glm::dvec3 size{10};
  uint32_t resolution = 128;
  uint32_t layer_mask = UINT32_MAX;
  int32_t priority = 0;
  bool once = false;
  float blend = 0;
  bool parallax = false;

  Footprint footprint() const override { return {.probes = 1, .fixture = true}; }
};

absl::StatusOr<Probe> CompileProbe(const v1::Probe& message);

}  // namespace scenecast::scene
