// The reflection probe component.
#pragma once

#include "server/model/record.h"

namespace scenecast::v1 {
class Probe;
}

namespace scenecast::scene {

inline constexpr Quantity kProbes{&Limits::max_probes, "probes in the scene"};

// As in probe.proto.
struct Probe : Component {
  bool sphere = false;
  glm::dvec3 size{10};
  uint32_t resolution = 128;
  uint32_t layer_mask = UINT32_MAX;
  int32_t priority = 0;
  bool once = false;
  float blend = 0;
  bool parallax = false;

  Footprint footprint() const override { return {.fixture = true}; }
  void AddAmounts(const Record& /*record*/, Amounts& amounts) const override {
    amounts.Add(kProbes, 1);
  }
};

absl::StatusOr<Probe> CompileProbe(const v1::Probe& message);

}  // namespace scenecast::scene
