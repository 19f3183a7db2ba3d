// What the island sounds like.
#pragma once

#include <scenecast/scenecast.h>

#include "terrain.h"

namespace voxels {

// Each method adds to `edit`.
class Sounds {
 public:
  // It throws absl::BadStatusOrAccess if an upload fails.
  explicit Sounds(const scenecast::RemoteScene& scene);

  // The surf, and the echo of the caves.
  void Build(const Terrain& terrain, scenecast::Edit& edit) const;
  void Dig(const glm::dvec3& place, bool places, scenecast::Edit& edit);
  void Splash(const glm::dvec3& place, scenecast::Edit& edit);

 private:
  void Play(const scenecast::Sound& sound, const glm::dvec3& place, scenecast::Edit& edit);

  const scenecast::Asset surf_;
  const scenecast::Asset crunch_;
  const scenecast::Asset splash_;
  int played_ = 0;
};

}  // namespace voxels
