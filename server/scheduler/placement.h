// Chooses the worker for a job.
//
// A frame cannot be interrupted, and its cost is not known until it has been drawn. So a scene that
// has views has a worker to itself, for as long as there are enough. A view that is held up all the
// same moves to another, once it has waited for as long as the move would take.
#pragma once

#include "server/scheduler/worker.h"

namespace scenecast::scheduler {

struct Placement {
  // Null if the job must wait.
  Worker* worker = nullptr;
  // It waits for a worker that has yet to start.
  bool needs_new_worker = false;
};

struct PoolRoom {
  // One is starting, or can be started.
  bool can_grow = false;
  // No client's views take up more, and nor do its calls.
  size_t workers_per_client = 1;
  // Brief jobs that one device draws at a time. Beyond that the queue decides, not the kernel.
  size_t jobs_per_device = 2;
  // Views leave one of these for calls, and calls leave one for views.
  size_t most_workers = SIZE_MAX;
};

Placement Place(const Job& job, Workers& workers, const PoolRoom& room, Instant now);

}  // namespace scenecast::scheduler
