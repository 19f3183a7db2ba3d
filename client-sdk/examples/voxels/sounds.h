// What the island sounds like.
#pragma once

#include <scenecast/scenecast.h>

namespace voxels {

// What a player hears, by Terrain::EnclosureAt its eye: the buses of its camera, and a zone that it
// carries along. So a tunnel echoes as soon as it is dug.
std::map<std::string, scenecast::Bus> BusesFor(double enclosure, bool submerged);
scenecast::ReverbZone EchoFor(double enclosure);

// Each method adds to `edit`.
class Sounds {
 public:
  // It throws absl::BadStatusOrAccess if an upload fails.
  explicit Sounds(const scenecast::RemoteScene& scene);

  // The surf, and the dripping in the caves.
  void Build(scenecast::Edit& edit) const;
  void Dig(const glm::dvec3& place, bool places, scenecast::Edit& edit);
  void Splash(const glm::dvec3& place, scenecast::Edit& edit);

 private:
  void Play(const scenecast::Sound& sound, const glm::dvec3& place, scenecast::Edit& edit);

  const scenecast::Asset surf_;
  const scenecast::Asset drips_;
  const scenecast::Asset crunch_;
  const scenecast::Asset splash_;
  int played_ = 0;
};

}  // namespace voxels
