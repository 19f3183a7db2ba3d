// Turns blocks into triangles and a texture.
#pragma once

#include <scenecast/scenecast.h>

#include "terrain.h"

namespace voxels {

namespace sc = scenecast;

// Only the faces that meet air, in the world's space. The corners are darker in creases, and what
// lies under a roof takes little daylight.
sc::Triangles MeshOf(const Terrain& terrain, const Terrain::Chunk& chunk);

// A layer for each kind of face. It throws absl::BadStatusOrAccess if the upload fails.
sc::Texture UploadTiles(const sc::RemoteScene& scene);
// 0xRRGGBB.
uint32_t ColorOf(Block block);

}  // namespace voxels
