// The formulas by which a place changes a sound. All vectors are in the world's space.
#pragma once

#include <span>

#include "server/components/sound/sound.h"

namespace scenecast::audio {

// In metres a second.
inline constexpr double kSpeedOfSound = 343;

// What distance and the cone leave of the amplitude. `forward` is the node's -Z.
double GainOf(const scene::Sound& sound, const glm::dvec3& to_listener, const glm::dvec3& forward);

// The factor of the pitch. Each speed counts up to half of the speed of sound.
double DopplerShift(const scene::Sound& sound, const glm::dvec3& to_listener,
                    const glm::dvec3& sound_velocity, const glm::dvec3& listener_velocity);

// 0 for a move that is too fast to be anything but a jump.
glm::dvec3 VelocityOf(const glm::dvec3& move, uint64_t ticks);

struct PlacedZone {
  const scene::ReverbZone* zone = nullptr;
  glm::dmat4 world_from_zone{1};
};

// Its `wet` is 0 outside them all.
scene::Reverb ReverbAt(const glm::dvec3& listener, std::span<const PlacedZone> zones);

}  // namespace scenecast::audio
