#include "server/components/sound/sound.h"

#include "scenecast/v1/sound.pb.h"
#include "server/components/sound/bus_overrides.h"
#include "server/model/values.h"

namespace scenecast::scene {
namespace {

absl::Status CheckHasNoPosition(const v1::Sound& in) {
  for (const auto& [field, given] :
       {std::pair("min_distance", in.has_min_distance()),
        std::pair("max_distance", in.has_max_distance()), std::pair("rolloff", in.has_rolloff()),
        std::pair("cone", in.has_cone()), std::pair("doppler", in.has_doppler()),
        std::pair("reverb", in.has_reverb())}) {
    if (given)
      return wire::FieldError(v1::REASON_INVALID_VALUE, field, "is set; it needs a spatial sound");
  }
  return absl::OkStatus();
}

absl::StatusOr<Sound::Cone> CompileSoundCone(const v1::SoundCone& in) {
  const double inner = FIELD_OR(in, inner_degrees, 90);
  const double outer = FIELD_OR(in, outer_degrees, std::min(2 * inner, 360.0));
  if (outer < inner) {
    return wire::FieldError(
        v1::REASON_OUT_OF_RANGE, "cone.outer_degrees",
        fmt::format("is {}; it must be at least inner_degrees, {}", outer, inner));
  }
  return Sound::Cone{glm::radians(inner / 2), glm::radians(outer / 2), in.outer_volume()};
}

}  // namespace

absl::StatusOr<Sound> CompileSound(const v1::Sound& message, assets::AssetCache& cache) {
  if (!message.has_asset()) return Required("asset");
  Sound sound;
  ASSIGN_OR_RETURN(const assets::LoadedAsset loaded, cache.LoadSound(message.asset()));
  sound.clip = loaded.sound;
  sound.loop = message.loop();
  sound.volume = FIELD_OR(message, volume, sound.volume);
  sound.speed = FIELD_OR(message, speed, sound.speed);
  sound.time = message.time();
  if (message.has_bus()) sound.bus = message.bus();
  RETURN_IF_ERROR(CheckBusName("bus", sound.bus));
  sound.spatial = FIELD_OR(message, spatial, true);
  if (!sound.spatial) RETURN_IF_ERROR(CheckHasNoPosition(message));
  sound.min_distance = FIELD_OR(message, min_distance, sound.min_distance);
  if (message.has_max_distance()) sound.max_distance = message.max_distance();
  if (sound.max_distance && *sound.max_distance <= sound.min_distance) {
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "max_distance",
                            fmt::format("is {}; it must be above min_distance, {}",
                                        *sound.max_distance, sound.min_distance));
  }
  sound.rolloff = FIELD_OR(message, rolloff, sound.rolloff);
  if (message.has_cone()) {
    ASSIGN_OR_RETURN(sound.cone, CompileSoundCone(message.cone()));
  }
  sound.doppler = FIELD_OR(message, doppler, sound.doppler);
  sound.reverb = FIELD_OR(message, reverb, sound.reverb);
  return sound;
}

absl::StatusOr<ReverbZone> CompileReverbZone(const v1::ReverbZone& message) {
  ReverbZone zone;
  if (message.has_size()) zone.size = ToGlm(message.size());
  zone.blend_distance = FIELD_OR(message, blend_distance, zone.blend_distance);
  zone.priority = message.priority();
  const Reverb usual;
  zone.reverb = {FIELD_OR(message, decay_seconds, usual.decay_seconds),
                 FIELD_OR(message, damping, usual.damping),
                 FIELD_OR(message, room_size, usual.room_size), FIELD_OR(message, wet, usual.wet)};
  return zone;
}

}  // namespace scenecast::scene
