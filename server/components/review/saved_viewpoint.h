// The viewpoint component.
#pragma once

#include "absl/status/statusor.h"
#include "server/model/record.h"

namespace scenecast::v1 {
class SavedViewpoint;
}

namespace scenecast::scene {

struct SavedViewpoint : Component {
  std::shared_ptr<const v1::SavedViewpoint> written;
};

absl::StatusOr<SavedViewpoint> CompileSavedViewpoint(const v1::SavedViewpoint& message,
                                                     assets::AssetCache& cache);

}  // namespace scenecast::scene
