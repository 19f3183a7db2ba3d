// What the importers of models are given.
#pragma once

#include <functional>
#include <map>
#include <string_view>

#include "server/assets/model.h"
#include "wire/status/status_macros.h"

namespace scenecast::assets {

struct ModelSource {
  std::string_view bytes;
  // As in Asset.files. They are all that an importer can see: it opens no path.
  std::map<std::string, std::string_view> files;
};

struct ImportServices {
  const Limits& limits;
  MemoryBudget& memory;
  std::function<absl::StatusOr<ImageRef>(std::string_view file)> decode_image;
};

// Adds it to the model's, unless it is there already or they are many.
inline void Warn(Model& model, std::string warning) {
  if (model.warnings.size() < 16 && std::ranges::count(model.warnings, warning) == 0)
    model.warnings.push_back(std::move(warning));
}

// Whether an image that fails this way is left out with a warning. Otherwise the model fails.
inline bool IsFaultOfImage(const absl::Status& status) { return absl::IsInvalidArgument(status); }

}  // namespace scenecast::assets
