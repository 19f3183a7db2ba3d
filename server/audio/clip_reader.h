// Reads a clip from some point on, through its buses' filters.
#pragma once

#include <vector>

#include "server/assets/sound_clip.h"
#include "server/audio/biquad.h"
#include "server/components/sound/bus.h"

namespace scenecast::audio {

// A sound's own bus, and the master.
using BusChain = std::array<scene::Bus, 2>;

// OpenAL's filters are shelves at a fixed frequency, so the buses' filters are applied here.
class ClipReader {
 public:
  // It gives 1 or 2 `channels`, however many the clip has.
  ClipReader(std::shared_ptr<const assets::SoundClip> clip, double start_seconds,
             uint32_t channels);

  const assets::SoundClip& clip() const { return *clip_; }
  uint32_t channels() const { return channels_; }
  // How many frames of silence it has given since the clip ended.
  uint64_t frames_past_end() const { return frames_past_end_; }

  // The frames are to be played at `pitch` times the clip's own rate.
  std::vector<float> Read(size_t frames, bool loop, const BusChain& buses, double pitch);

 private:
  const std::shared_ptr<const assets::SoundClip> clip_;
  const uint32_t channels_;
  uint64_t next_;
  uint64_t frames_past_end_ = 0;
  // A start in the middle of a wave would click, so this rises to 1.
  double fade_;
  // For each channel, the two filters of each bus.
  std::array<std::array<Biquad, 4>, 2> filters_{};
};

}  // namespace scenecast::audio
