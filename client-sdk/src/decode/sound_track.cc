#include "client-sdk/src/decode/sound_track.h"

#include "client-sdk/src/decode/recording.h"
#include "wire/status/status_macros.h"

namespace scenecast {

absl::Status SoundTrack::Follow(View& view, const Packet& frame, double seconds) {
  const double origin = static_cast<double>(frame.info.position.tick) / kTicksInASecond - seconds;
  if (!origin_ || std::abs(origin - *origin_) > tolerance_) origin_ = origin;
  for (absl::StatusOr<AudioPacket> packet;
       (packet = view.NextAudio(std::chrono::milliseconds(0))).ok();)
    RETURN_IF_ERROR(writer_.WriteAudio(packet->data, packet->seconds() - *origin_));
  return absl::OkStatus();
}

}  // namespace scenecast
