// What a view hears, on a manual clock.
#pragma once

#include <scenecast/audio_decoder.h>
#include <scenecast/must.h>

#include "tests/support/tones.h"

namespace scenecast::test {

// The sound up to each frame comes before that frame.
inline StreamSettings SoundOnRequest(const AudioSettings& audio = {}) {
  return {.codecs = {Codec::kRaw}, .max_fps = 1000, .on_request = true, .audio = audio};
}

// Asks for a frame, and returns the packets that come before it.
inline std::vector<AudioPacket> AudioBefore(View& view, const ViewChange& change = {}) {
  Must(view.Update(change));
  Must(view.Next());
  std::vector<AudioPacket> packets;
  for (absl::StatusOr<AudioPacket> next;
       (next = view.NextAudio(std::chrono::milliseconds(0))).ok();)
    packets.push_back(*next);
  return packets;
}

// From the scene's time 0 on.
inline Stereo Decoded(const std::vector<AudioPacket>& packets) {
  AudioDecoder decoder;
  Stereo heard;
  for (const AudioPacket& packet : packets) {
    const std::vector<float> samples = Must(decoder.Decode(packet));
    heard.samples.resize(2 * std::max<int64_t>(packet.time, 0));
    heard.samples.insert(heard.samples.end(),
                         samples.begin() - 2 * std::min<int64_t>(packet.time, 0), samples.end());
  }
  return heard;
}

}  // namespace scenecast::test
