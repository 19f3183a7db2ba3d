// Makes a material's node graph the shader of its surface.
#pragma once

#include "server/assets/asset_cache.h"

namespace scenecast::v1 {
class Material;
}

namespace scenecast::scene {

// `surface` has the rest of the material already. An error's field is in the material's graph.
absl::Status ApplyGraph(const v1::Material& material, assets::AssetCache& cache,
                        assets::Surface& surface);

// What is left of a model's own material under the graph of `patch`. A file replaces all of it, and
// any graph drops what glTF's extensions add.
assets::Surface UnderGraph(assets::Surface own, const v1::Material& patch);

}  // namespace scenecast::scene
