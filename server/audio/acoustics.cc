#include "server/audio/acoustics.h"

#include "server/model/scene_clock.h"

namespace scenecast::audio {
namespace {

// 1 up to `from`, and 0 from `to` on.
double FadedBetween(double from, double to, double value) {
  if (value <= from) return 1;
  return value < to ? (to - value) / (to - from) : 0;
}

double ShareOf(const PlacedZone& placed, const glm::dvec3& listener) {
  const glm::dmat3 axes(placed.world_from_zone);
  const glm::dvec3 local = glm::inverse(axes) * (listener - glm::dvec3(placed.world_from_zone[3]));
  const glm::dvec3 half = placed.zone->size / 2.0;
  // For a zone that is scaled flat this is NaN, which gives 0.
  const double outside = glm::length(axes * (local - glm::clamp(local, -half, half)));
  return FadedBetween(0, placed.zone->blend_distance, outside);
}

}  // namespace

double GainOf(const scene::Sound& sound, const glm::dvec3& to_listener, const glm::dvec3& forward) {
  const double distance = glm::length(to_listener);
  if (!std::isfinite(distance)) return 0;
  double gain = sound.min_distance /
                (sound.min_distance + sound.rolloff * std::max(distance - sound.min_distance, 0.0));
  if (sound.max_distance)
    gain *= FadedBetween(0.9 * *sound.max_distance, *sound.max_distance, distance);
  if (sound.cone && distance > 0) {
    const double angle =
        std::acos(std::clamp(glm::dot(forward, to_listener) / distance, -1.0, 1.0));
    gain *= std::lerp(sound.cone->outer_volume, 1.0,
                      FadedBetween(sound.cone->inner_radians, sound.cone->outer_radians, angle));
  }
  return gain;
}

double DopplerShift(const scene::Sound& sound, const glm::dvec3& to_listener,
                    const glm::dvec3& sound_velocity, const glm::dvec3& listener_velocity) {
  const double distance = glm::length(to_listener);
  if (distance == 0) return 1;
  const auto wave_speed_from = [&](const glm::dvec3& velocity) {
    const double along = sound.doppler * glm::dot(velocity, to_listener) / distance;
    return kSpeedOfSound - std::clamp(along, -kSpeedOfSound / 2, kSpeedOfSound / 2);
  };
  return wave_speed_from(listener_velocity) / wave_speed_from(sound_velocity);
}

glm::dvec3 VelocityOf(const glm::dvec3& move, uint64_t ticks) {
  const glm::dvec3 velocity = move / scene::SecondsBetween(0, ticks);
  return glm::length(velocity) < kSpeedOfSound ? velocity : glm::dvec3(0);
}

scene::Reverb ReverbAt(const glm::dvec3& listener, std::span<const PlacedZone> zones) {
  struct Layer {
    const scene::ReverbZone* zone;
    double share;
    double volume;
  };
  std::vector<Layer> layers;
  for (const PlacedZone& placed : zones) {
    const glm::dvec3& size = placed.zone->size;
    if (const double share = ShareOf(placed, listener); share > 0) {
      layers.push_back({placed.zone, share,
                        std::abs(glm::determinant(glm::dmat3(placed.world_from_zone))) * size.x *
                            size.y * size.z});
    }
  }
  std::ranges::stable_sort(layers, {}, [](const Layer& layer) {
    return std::pair(layer.zone->priority, -layer.volume);
  });
  scene::Reverb mixed{.wet = 0};
  for (const auto& [zone, share, volume] : layers) {
    const scene::Reverb& own = zone->reverb;
    const double wet = std::lerp(mixed.wet, own.wet, share);
    // A zone that fades into the open air keeps its character, and only gets quieter.
    const double weight = wet > 0 ? share * own.wet / wet : 0;
    mixed = {std::lerp(mixed.decay_seconds, own.decay_seconds, weight),
             std::lerp(mixed.damping, own.damping, weight),
             std::lerp(mixed.room_size, own.room_size, weight), wet};
  }
  return mixed;
}

}  // namespace scenecast::audio
