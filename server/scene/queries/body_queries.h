// Where a scene's bodies are, and what they touch.
#pragma once

#include "scenecast/v1/query.pb.h"
#include "server/scene/scene.h"
#include "server/simulation/bodies/body_world.h"

namespace scenecast::scene {

absl::StatusOr<v1::NodePoses> GetPoses(const Scene& scene, const v1::GetPosesRequest& request);

// These two wait for any commit or step that is under way. The first returns the position that
// `read` saw.
Position ReadBodies(Scene& scene, const std::function<void(const BodyWorld&)>& read);
absl::StatusOr<std::shared_ptr<ContactReporter::Queue>> WatchContacts(
    Scene& scene, const v1::ContactFilter& filter);

}  // namespace scenecast::scene
