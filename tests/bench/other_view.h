// A view of another scene, to show whether an import disturbs it.
#pragma once

#include <scenecast/scenecast.h>

#include "tests/bench/boxes.h"
#include "tests/bench/figures.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {

inline absl::StatusOr<View> ViewSpinningBox(const Client& client) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.CreateScene("boxes"));
  ASSIGN_OR_RETURN(const SceneFile boxes, SceneFile::Parse(kBoxesJson, "boxes.json"));
  RETURN_IF_ERROR(scene.Apply(boxes).status());
  RETURN_IF_ERROR(scene
                      .Commit(Edit()
                                  .SetScene({.clock = ClockMode::kRealtime})
                                  .SetNode("top", {.mesh = Mesh{Box{}}, .spin = Spin{}}))
                      .status());
  return scene.OpenView({.shot = {1280, 720}});
}

inline absl::Status AddFrameInterval(View& view, std::vector<double>& intervals) {
  const Instant start = SteadyNow();
  RETURN_IF_ERROR(view.Next().status());
  intervals.push_back(MillisecondsSince(start));
  return absl::OkStatus();
}

}  // namespace scenecast::bench
