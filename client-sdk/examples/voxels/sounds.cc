#include "sounds.h"

#include <functional>

#include <scenecast/wav.h>

namespace voxels {
namespace {

namespace sc = scenecast;

constexpr int kSampleRate = 24000;
// The nodes that take turns to play what happens once.
constexpr int kEffectNodes = 8;
// The side of the columns that each get a reverb zone, in blocks.
constexpr int kCaveCell = 8;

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

}  // namespace

Sounds::Sounds(const sc::RemoteScene& scene)
    : surf_(UploadNoise(scene, 7, 0.15F,
                        [](float t) { return 0.6F - 0.4F * std::cos(glm::two_pi<float>() * t); })),
      crunch_(UploadNoise(scene, 0.2, 0.3F, [](float t) { return 1.2F * std::exp(-7 * t); })),
      splash_(UploadNoise(scene, 0.7, 0.6F, [](float t) { return 16 * t * std::exp(-9 * t); })) {}

void Sounds::Build(const Terrain& terrain, sc::Edit& edit) const {
  // The server forgets an upload that no node has used for a while. These are paused.
  edit.SetNode("crunch", {.sound = sc::Sound{.asset = crunch_, .speed = 0}});
  edit.SetNode("splash", {.sound = sc::Sound{.asset = splash_, .speed = 0}});
  const glm::dvec3 middle(kWorld.x / 2.0, kSeaLevel, kWorld.z / 2.0);
  for (int i = 0; i < 6; ++i) {
    const double angle = glm::radians(60.0 * i);
    edit.SetNode(
        "surf " + std::to_string(i),
        {.position = middle + 44.0 * glm::dvec3(std::cos(angle), 0, std::sin(angle)),
         .sound = sc::Sound{.asset = surf_, .loop = true, .time = 1.1 * i, .min_distance = 8}});
  }
  // Whoever is below the lowest ground of a cell is in a cave, or in a hole of their own.
  for (int x = 0; x < kWorld.x; x += kCaveCell) {
    for (int z = 0; z < kWorld.z; z += kCaveCell) {
      int roof = kWorld.y;
      for (int i = 0; i < kCaveCell * kCaveCell; ++i)
        roof = std::min(roof, terrain.GroundAt(x + i % kCaveCell, z + i / kCaveCell));
      if (roof < kSeaLevel) continue;
      const glm::dvec3 size(kCaveCell, roof, kCaveCell);
      edit.SetNode(
          "cave " + std::to_string(x) + " " + std::to_string(z),
          {.position = glm::dvec3(x, 0, z) + size / 2.0,
           .reverb_zone = sc::ReverbZone{
               .size = size, .blend_distance = 1.5, .decay_seconds = 2.8, .room_size = 0.7}});
    }
  }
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
