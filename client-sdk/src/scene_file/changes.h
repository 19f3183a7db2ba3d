// The commit that takes a scene from one version of its file to another.
#pragma once

#include "scenecast/v1/commit.pb.h"

namespace scenecast::scene_file {

// How the nodes and materials that have changed are written.
enum class Records {
  // With only the fields that differ. The commit fails if one of them is not in the scene.
  kPatched,
  // With all of their fields, whether or not they are in the scene.
  kWhole,
};

// It has no operations if the two are the same.
v1::CommitRequest ChangesBetween(const v1::Scene& before, const v1::Scene& after, Records records);

}  // namespace scenecast::scene_file
