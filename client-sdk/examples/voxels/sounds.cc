#include "sounds.h"

#include <functional>

#include <scenecast/wav.h>

#include "terrain.h"

namespace voxels {
namespace {

namespace sc = scenecast;

constexpr int kSampleRate = 24000;
// The nodes that take turns to play what happens once.
constexpr int kEffectNodes = 8;

// A lower `brightness` makes it duller. `loudness` takes the share of the time that has passed.
sc::Asset UploadNoise(const sc::RemoteScene& scene, double seconds, float brightness,
                      const std::function<float(float)>& loudness) {
  std::vector<float> samples(static_cast<size_t>(seconds * kSampleRate));
  float level = 0;
  for (int i = 0; i < std::ssize(samples); ++i) {
    level = glm::mix(level, 2 * Hash({i, 0, 9}) - 1, brightness);
    samples[i] = level * loudness(static_cast<float>(i) / static_cast<float>(samples.size()));
  }
  return scene.Upload(sc::WavOf(samples, kSampleRate)).value();
}

// Five seconds, with a drop in each. A drop is a short tone that rises.
sc::Asset UploadDrips(const sc::RemoteScene& scene) {
  std::vector<float> samples(size_t{5} * kSampleRate);
  for (int drop = 0; drop < 5; ++drop) {
    const int start =
        drop * kSampleRate + static_cast<int>(0.8F * kSampleRate * Hash({drop, 1, 9}));
    const float hertz = 700 + 600 * Hash({drop, 2, 9});
    for (int i = 0; i < kSampleRate / 10; ++i) {
      const float t = static_cast<float>(i) / kSampleRate;
      samples[start + i] =
          0.2F * std::exp(-60 * t) * std::sin(glm::two_pi<float>() * hertz * t * (1 + 10 * t));
    }
  }
  return scene.Upload(sc::WavOf(samples, kSampleRate)).value();
}

}  // namespace

std::map<std::string, sc::Bus> BusesFor(double enclosure, bool submerged) {
  std::map<std::string, sc::Bus> buses = {{"surf", {.volume = 1 - 0.85 * enclosure}},
                                          {"drips", {.volume = enclosure}}};
  if (submerged) buses["master"] = {.lowpass = 700};
  return buses;
}

sc::ReverbZone EchoFor(double enclosure) {
  return {.size = glm::dvec3(2), .decay_seconds = 2.8, .room_size = 0.7, .wet = 0.6 * enclosure};
}

Sounds::Sounds(const sc::RemoteScene& scene)
    : surf_(UploadNoise(scene, 7, 0.15F,
                        [](float t) { return 0.6F - 0.4F * std::cos(glm::two_pi<float>() * t); })),
      drips_(UploadDrips(scene)),
      crunch_(UploadNoise(scene, 0.2, 0.3F, [](float t) { return 1.2F * std::exp(-7 * t); })),
      splash_(UploadNoise(scene, 0.7, 0.6F, [](float t) { return 16 * t * std::exp(-9 * t); })) {}

void Sounds::Build(sc::Edit& edit) const {
  // The server forgets an upload that no node has used for a while. These are paused.
  edit.SetNode("crunch", {.sound = sc::Sound{.asset = crunch_, .speed = 0}});
  edit.SetNode("splash", {.sound = sc::Sound{.asset = splash_, .speed = 0}});
  const glm::dvec3 middle(kWorld.x / 2.0, kSeaLevel, kWorld.z / 2.0);
  for (int i = 0; i < 6; ++i) {
    const double angle = glm::radians(60.0 * i);
    edit.SetNode(
        "surf " + std::to_string(i),
        {.position = middle + 44.0 * glm::dvec3(std::cos(angle), 0, std::sin(angle)),
         .sound = sc::Sound{
             .asset = surf_, .loop = true, .time = 1.1 * i, .bus = "surf", .min_distance = 8}});
  }
  // It is overhead and as loud everywhere, for the cameras that turn its bus up.
  edit.SetScene({.buses = {{"drips", {.volume = 0}}}});
  edit.SetNode("drips",
               {.position = middle + glm::dvec3(0, 1000, 0),
                .sound = sc::Sound{.asset = drips_, .loop = true, .bus = "drips", .rolloff = 0}});
}

void Sounds::Dig(const glm::dvec3& place, bool places, sc::Edit& edit) {
  Play({.asset = crunch_, .speed = places ? 0.6 : 1, .min_distance = 3}, place, edit);
}

void Sounds::Splash(const glm::dvec3& place, sc::Edit& edit) {
  Play({.asset = splash_, .speed = 1, .min_distance = 3}, place, edit);
}

void Sounds::Play(const sc::Sound& sound, const glm::dvec3& place, sc::Edit& edit) {
  // Writing the asset starts the sound again.
  edit.SetNode("sound " + std::to_string(played_++ % kEffectNodes),
               {.position = place, .sound = sound});
}

}  // namespace voxels
