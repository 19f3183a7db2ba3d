// Draws one picture, encodes it, and sends it to the server.
#pragma once

#include "server/worker/job.h"

namespace scenecast::worker {

void StartStill(Job job, WorkerServices& services);

}  // namespace scenecast::worker
