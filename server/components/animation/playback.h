// How far a node's animation, motion, spin, sound, shake and fade have got. It follows from when
// they were written, so it is kept and stored beside what was authored.
#pragma once

#include <optional>

#include "server/model/position.h"
#include "server/model/record.h"

namespace scenecast::v1 {
class StoredPlayback;
}

namespace scenecast::scene {

// It was at `time` at the tick `since`, and has gone on at `speed`.
struct Playhead {
  double time = 0;
  double speed = 0;
  uint64_t since = 0;
  bool loop = false;
  // The length of what it plays.
  double seconds = 0;

  // From 0 to the length.
  double At(uint64_t tick) const { return Within(seconds, tick); }
  double Within(double length, uint64_t tick) const;
  bool MovesAfter(uint64_t tick) const;

  bool operator==(const Playhead&) const = default;
};

struct Playback {
  struct Layer {
    // As in Animation.
    std::optional<std::string> clip;
    Playhead head;
    uint64_t began = 0;
    double fade_seconds = 0;

    // How much it hides of the layers before it.
    double ShareAt(uint64_t tick) const;

    bool operator==(const Layer&) const = default;
  };

  // The clip that plays is last. Those that it is fading from come before it.
  std::vector<Layer> layers;
  Playhead motion;
  Playhead spin;
  Playhead sound;
  // The ticks at which its camera's were written.
  uint64_t shake_since = 0;
  uint64_t fade_since = 0;

  bool MovesAfter(uint64_t tick) const;

  bool operator==(const Playback&) const = default;
};

// The numbers of the clips that a name stands for, from the first to the one after the last.
std::pair<size_t, size_t> ClipsNamed(const assets::Model& model,
                                     const std::optional<std::string>& name);

// A node as a commit at `position` leaves it, with its playback brought up to date. `before` may be
// null.
RecordRef WithPlayback(const Record* before, RecordRef node, const Position& position);

// The node, with all that it plays held at this share of the way through.
RecordRef Scrubbed(const RecordRef& node, double share);

void WritePlayback(const Playback& playback, v1::StoredPlayback& stored);
std::shared_ptr<const Playback> PlaybackOf(const v1::StoredPlayback& stored);

// Whether it has a playback for something other than a sound, which moves nothing.
bool IsAnimated(const Record& node);

}  // namespace scenecast::scene
