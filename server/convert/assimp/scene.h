// STL, COLLADA and FBX files, and a robot's meshes, through Assimp.
#pragma once

#include "server/convert/assimp/source.h"

namespace scenecast::convert {

Output ConvertWithAssimp(const Input& input, wire::ModelFormat format);

// All its meshes where its nodes put them, in the file's own axes and unit. Those that have no
// material of their own get `fallback`.
std::vector<Mesh> FlattenedMeshesOf(const AssimpSource& source, size_t fallback, GlbWriter& writer);

}  // namespace scenecast::convert
