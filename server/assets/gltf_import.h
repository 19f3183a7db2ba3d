// glTF 2.0 and GLB files into our Model: the default scene, at rest.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "server/assets/model.h"

namespace scenecast::assets {

struct GltfSource {
  std::string_view bytes;
  // By decoded URI. They are all that the importer can see: it opens no path.
  std::map<std::string, std::string_view> files;
};

struct ImportServices {
  const Limits& limits;
  MemoryBudget& memory;
  std::function<absl::StatusOr<std::shared_ptr<const Image>>(std::string_view file)> decode_image;
};

// An error names the part of the file at fault.
absl::StatusOr<std::shared_ptr<const Model>> ImportGltf(const GltfSource& source,
                                                        const ImportServices& services);

}  // namespace scenecast::assets
