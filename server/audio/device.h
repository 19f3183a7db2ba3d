// OpenAL Soft, mixing into memory. It resamples, pans, reverberates and limits.
#pragma once

#include <deque>

#include <absl/status/statusor.h>

#include "server/audio/clip_reader.h"
#include "server/audio/format.h"
#include "server/components/sound/sound.h"

namespace scenecast::audio {

// It has no clock, and touches no sound card. With its voices, it is for one thread at a time.
class Device {
 public:
  static absl::StatusOr<std::unique_ptr<Device>> Open(size_t most_voices);

  Device();
  Device(const Device&) = delete;
  ~Device();

  // It ignores `wet`. Each voice says how much it sends, so a tail outlasts its zone.
  void SetReverb(const scene::Reverb& reverb);
  // Update each voice first.
  void Render(Block& block);

 private:
  friend class Voice;
  struct Handles;
  class Current;

  const std::unique_ptr<Handles> handles_;
  std::optional<scene::Reverb> reverb_;
};

// One sound that a device plays. It is fed a tick at a time, so no view needs a copy of a clip.
class Voice {
 public:
  // For one tick.
  struct Settings {
    double gain = 1;
    double pitch = 1;
    bool loop = false;
    BusChain buses{};
    // These two are for a spatial voice. The first is in the listener's space, in metres.
    glm::dvec3 position{0};
    double reverb = 0;
  };

  // The device must outlive it.
  Voice(Device& device, std::shared_ptr<const assets::SoundClip> clip, double start_seconds,
        bool spatial);
  Voice(const Voice&) = delete;
  ~Voice();

  bool spatial() const { return reader_.channels() == 1; }
  // All of its clip has been rendered.
  bool ended() const { return ended_; }

  void Update(const Settings& settings);
  // In place of a last update: it falls silent during the tick.
  void FadeOut();

 private:
  void Feed();

  Device& device_;
  ClipReader reader_;
  Settings settings_;
  uint32_t source_ = 0;
  // The frames of each buffer that the source has.
  std::deque<int> queued_;
  bool ended_ = false;
};

}  // namespace scenecast::audio
