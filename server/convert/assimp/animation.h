// Assimp's animations as glTF's.
#pragma once

#include "server/convert/assimp/source.h"

namespace scenecast::convert {

// `nodes` has the index of each node that was written, by its name.
void WriteAnimations(const aiScene& scene, const std::map<std::string, size_t>& nodes,
                     GlbWriter& writer);

}  // namespace scenecast::convert
