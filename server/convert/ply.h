// PLY files. Assimp reads their coordinates as floats, which loses a survey, and drops the colours
// of faces.
#pragma once

#include "server/convert/glb_writer.h"

namespace scenecast::convert {

struct PlacedMeshes {
  // One for each texture, and at least one.
  std::vector<Mesh> meshes;
  // Their positions are measured from here.
  glm::dvec3 origin{0};
};

// Its faces, or else its edges, or else its vertices as points. `key` is the file's, and is empty
// for the model. Its materials go to `writer`.
PlacedMeshes ReadPly(const std::string& key, std::string_view file, GlbWriter& writer);

}  // namespace scenecast::convert
