#include "server/components/lighting/probe.h"

#include "scenecast/v1/probe.pb.h"
#include "server/model/values.h"

namespace scenecast::scene {

absl::StatusOr<Probe> CompileProbe(const v1::Probe& message) {
  Probe probe;
  probe.sphere = message.shape() == v1::PROBE_SHAPE_SPHERE;
  if (message.has_size()) probe.size = ToGlm(message.size());
  if (message.has_resolution()) probe.resolution = message.resolution();
  if (message.has_layer_mask()) probe.layer_mask = message.layer_mask();
  probe.priority = message.priority();
  probe.once = message.refresh() == v1::PROBE_REFRESH_ONCE;
  probe.blend = message.blend();
  probe.parallax = message.parallax();
  return probe;
}

}  // namespace scenecast::scene
