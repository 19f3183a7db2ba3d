// What a SceneFile holds.
#pragma once

#include <mutex>

#include <scenecast/scene_file.h>

#include "client-sdk/src/local_asset.h"
#include "scenecast/v1/commit.pb.h"
#include "wire/scene_file/json.h"

namespace scenecast {

struct SceneFile::Contents {
  scene_file::Source source;
  // A Node has room for every component, so it takes twenty times what its message does. The struct
  // is made only for a caller who asks.
  v1::Scene message;
  mutable std::once_flag converted;
  mutable Scene scene;
  LocalFiles files;

  // As Edit::SetScene would add them.
  void AddOperations(v1::CommitRequest& request) const;
  // The server's refusal of `request`, which was made from this file, with the place at fault.
  absl::Status Locate(const absl::Status& refusal, const v1::CommitRequest& request) const;
};

}  // namespace scenecast
