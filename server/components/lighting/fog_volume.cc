#include "server/components/lighting/fog_volume.h"

#include "scenecast/v1/fog.pb.h"
#include "server/model/values.h"

namespace scenecast::scene {

absl::StatusOr<FogVolume> CompileFogVolume(const v1::FogVolume& message) {
  FogVolume volume;
  volume.sphere = message.shape() == v1::FOG_SHAPE_SPHERE;
  if (message.has_size()) volume.size = ToGlm(message.size());
  volume.density = FIELD_OR(message, density, volume.density);
  volume.blend = message.blend();
  if (message.has_color()) volume.color = ToLinear(message.color());
  if (const v1::FogNoise& noise = message.noise(); message.has_noise())
    volume.noise = {FIELD_OR(noise, amount, 1), FIELD_OR(noise, size, 1), ToGlm(noise.velocity())};
  return volume;
}

}  // namespace scenecast::scene
