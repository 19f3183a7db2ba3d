// Draws, encodes and sends the stills of one state of a scene.
#pragma once

#include "server/worker/job.h"

namespace scenecast::worker {

// `shots` are those of its request.
void StartStills(Job job, std::vector<std::shared_ptr<const scene::Shot>> shots,
                 WorkerServices& services);

}  // namespace scenecast::worker
