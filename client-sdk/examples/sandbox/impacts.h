// The sounds of things that hit one another.
#pragma once

#include <scenecast/scenecast.h>

namespace sandbox {

// Its methods throw absl::BadStatusOrAccess if the server refuses something.
class Impacts {
 public:
  explicit Impacts(const scenecast::RemoteScene& scene);

  // Adds a sound to `edit` for each contact that is hard enough.
  void Play(const scenecast::ContactEvents& contacts, scenecast::Edit& edit);

 private:
  const scenecast::Asset knock_;
  const scenecast::Asset chime_;
  int played_ = 0;
};

}  // namespace sandbox
