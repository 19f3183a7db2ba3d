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

// As Finish. The model keeps a lease for what the tangents add.
inline absl::StatusOr<GeometryRef> FinishFor(Geometry geometry, FinishOptions options,
                                             MemoryBudget& memory, Model& model) {
  const size_t reserved = options.flat
                              ? std::max(geometry.indices.size(), geometry.positions.size())
                              : geometry.positions.size();
  ASSIGN_OR_RETURN(GeometryRef finished, Finish(std::move(geometry), options));
  const size_t vertices = finished->positions.size();
  const size_t targets = finished->morph_targets.size();
  const GeometrySize added{.vertices = vertices - std::min(vertices, reserved),
                           .influences = finished->influences_each(),
                           .morph_targets = targets};
  const size_t more = (finished->texels_of_a_morph() - 1) * targets * vertices * sizeof(glm::vec3) +
                      finished->more_uvs.size() * sizeof(glm::vec4);
  if (added.vertices + more > 0) {
    ASSIGN_OR_RETURN(model.leases.emplace_back(), memory.Reserve(added.bytes() + more));
  }
  return finished;
}

// Whether an image that fails this way is left out with a warning. Otherwise the model fails.
inline bool IsFaultOfImage(const absl::Status& status) { return absl::IsInvalidArgument(status); }

}  // namespace scenecast::assets
