// The jobs that ask what a scene draws: picks, rays and bounds.
#pragma once

#include "server/worker/job.h"

namespace scenecast::worker {

void StartQuery(Job job, WorkerServices& services);

}  // namespace scenecast::worker
