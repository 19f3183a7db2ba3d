// Assimp's meshes as ours.
#pragma once

#include "server/convert/assimp/source.h"

namespace scenecast::convert {

// The number in its node's skin of the joint for a bone, or for no bone if that is null.
using JointOf = std::function<uint16_t(const aiBone*)>;

// One for its triangles, one for its lines and one for its points, if it has any. With no
// `joint_of` they have neither a skin nor morph targets.
std::vector<Mesh> MeshesOf(const AssimpSource& source, const aiMesh& mesh, size_t material,
                           const JointOf& joint_of = {});

}  // namespace scenecast::convert
