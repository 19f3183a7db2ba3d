// What a SceneFile holds.
#pragma once

#include <scenecast/edit.h>
#include <scenecast/scene_file.h>

#include "client-sdk/src/local_asset.h"
#include "client-sdk/src/scene_file/json.h"

namespace scenecast {

struct SceneFile::Contents {
  scene_file::Source source;
  scene_file::Json root;
  Scene scene;
  LocalFiles files;

  // The server's refusal of `edit`, which was made from this file, with the place at fault.
  absl::Status Locate(const absl::Status& refusal, const Edit& edit) const;
};

}  // namespace scenecast
