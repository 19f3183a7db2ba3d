// H.264's sequence parameter set.
#pragma once

#include <string>

namespace scenecast::encode {

// Adds the VUI's bitstream restriction, with no reordered frames, to an Annex B access unit whose
// SPS lacks one. NVENC leaves it out, and some decoders then hold frames back. An SPS that cannot
// be read stays as it is.
void DeclareNoReordering(std::string& access_unit);

}  // namespace scenecast::encode
