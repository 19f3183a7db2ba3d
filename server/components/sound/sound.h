// The sound and reverb zone components. playback.h says how far a sound has got.
#pragma once

#include <optional>

#include "server/assets/sound_clip.h"
#include "server/model/record.h"

namespace scenecast::v1 {
class ReverbZone;
class Sound;
}  // namespace scenecast::v1

namespace scenecast::scene {

inline constexpr Quantity kSounds{&Limits::max_sounds, "sounds in the scene"};
inline constexpr Quantity kReverbZones{&Limits::max_reverb_zones, "reverb zones in the scene"};

// As in sound.proto.
struct Sound : Component {
  struct Cone {
    // From the axis, and so half of the widths.
    double inner_radians = 0;
    double outer_radians = 0;
    double outer_volume = 0;
  };

  // Null in a render worker.
  std::shared_ptr<const assets::SoundClip> clip;
  bool loop = false;
  double volume = 1;
  double speed = 1;
  double time = 0;
  std::string bus = "effects";
  bool spatial = true;
  double min_distance = 1;
  std::optional<double> max_distance;
  double rolloff = 1;
  std::optional<Cone> cone;
  double doppler = 1;
  double reverb = 1;

  void AddAmounts(const Record& /*record*/, Amounts& amounts) const override {
    amounts.Add(kSounds, 1);
  }
};

// As in ReverbZone.
struct Reverb {
  double decay_seconds = 1.5;
  double damping = 0.5;
  double room_size = 0.5;
  double wet = 0.5;
};

// As in sound.proto.
struct ReverbZone : Component {
  glm::dvec3 size{10};
  double blend_distance = 1;
  int32_t priority = 0;
  Reverb reverb;

  void AddAmounts(const Record& /*record*/, Amounts& amounts) const override {
    amounts.Add(kReverbZones, 1);
  }
};

absl::StatusOr<Sound> CompileSound(const v1::Sound& message, assets::AssetCache& cache);
absl::StatusOr<ReverbZone> CompileReverbZone(const v1::ReverbZone& message);

}  // namespace scenecast::scene
