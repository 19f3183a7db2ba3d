// Mixes what one listener hears of a scene.
#pragma once

#include "server/audio/device.h"
#include "server/audio/listener.h"
#include "server/components/animation/playback.h"
#include "server/state/published_state.h"

namespace scenecast::audio {

// For one thread at a time. It reads no clock, so the same calls give the same samples.
//
// Where a sound has got to follows from its node's playhead. The mixer's own state is only what
// makes one tick join the next, so a new mixer can start at any tick of any copy of the scene.
class Mixer {
 public:
  using Audible = scene::PublishedState::Audible;
  using Sink = std::function<void(uint64_t tick, const Block&)>;

  // It hears at most that many sounds at once, and starts at `tick`.
  Mixer(size_t most_voices, uint64_t tick)
      : most_voices_(most_voices), first_tick_(tick), tick_(tick) {}

  // The first that it has yet to mix.
  uint64_t tick() const { return tick_; }
  // In the last tick that it mixed, nothing played or rang on.
  bool idle() const { return idle_; }

  // Leaves out the ticks before that one.
  void SkipTo(uint64_t tick);
  // Mixes each tick before `end`.
  absl::Status MixTo(uint64_t end, const Audible& audible, const Listener& listener,
                     const scene::BusOverrides& of_view, const Sink& sink);

 private:
  // What it remembers of one node's sound.
  struct Track {
    scene::Playhead head;
    std::shared_ptr<const assets::SoundClip> clip;
    // Where the last mix left it.
    std::optional<glm::dvec3> position{};
    // Smoothed, since commits move nodes in jumps. So is the listener's.
    std::optional<glm::dvec3> velocity{};
    // Null while it is not heard.
    std::unique_ptr<Voice> voice{};
    bool ended = false;
  };
  // One sound, during one call of MixTo.
  struct Source;

  std::vector<Source> FollowSounds(uint64_t end, const Audible& audible, const Listener& listener,
                                   const scene::Buses& buses);
  // Into its clip. Nothing if it does not play in this tick.
  std::optional<double> SecondsOf(const Track& track) const;
  Voice::Settings Hear(Source& source, const Listener& listener, double wet) const;
  absl::Status MixTick(std::vector<Source>& sources, const Listener& listener,
                       const scene::Reverb& reverb, Block& block);
  void Release(Track& track);

  const size_t most_voices_;
  const uint64_t first_tick_;
  uint64_t tick_;
  bool idle_ = true;
  // How long the device has had no voice and given only silence.
  int quiet_ticks_ = 0;
  std::optional<glm::dvec3> listener_velocity_;
  // Null until there is something to hear.
  std::unique_ptr<Device> device_;
  // By node ID.
  std::map<std::string, Track> tracks_;
  // They last for one more tick.
  std::vector<std::unique_ptr<Voice>> fading_;
};

}  // namespace scenecast::audio
