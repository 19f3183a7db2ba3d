// All that the island has beside its blocks and its players.
#pragma once

#include "mesher.h"

namespace voxels {

// The layer of what can be mined.
inline constexpr uint32_t kTerrainLayer = 2;

// Each adds to `edit`. The first clears the scene, and throws absl::BadStatusOrAccess if an upload
// fails.
void BuildScenery(const sc::RemoteScene& scene, const Terrain& terrain, sc::Edit& edit);
// Sends the chunks that have changed.
void SendChunks(Terrain& terrain, sc::Edit& edit);
// `day` runs from 0 at sunrise to 1 at the next.
void SetWeather(double day, bool raining, sc::Edit& edit);

}  // namespace voxels
