// A piece of work for a render worker, and the view or the call that it belongs to.
#pragma once

#include <mutex>

#include "server/ipc/worker.pb.h"
#include "server/scene/scene.h"
#include "server/scheduler/fair_queue.h"

namespace scenecast::scheduler {

using SceneRef = std::shared_ptr<scene::Scene>;

// Its functions run on the pool's threads, one of a group at a time, and never once that is closed.
struct Task {
  // Of its picture, or 0.
  uint64_t pixels = 0;
  // Fills in the request, just before the scene is read for it. False gives the task up.
  std::function<bool(ipc::Job&)> begin;
  std::function<void(ipc::Reply&, std::string& attachment)> on_reply;
  // Last. After UNAVAILABLE its worker was lost, and it should be posted again.
  std::function<void(const absl::Status&)> on_end;
};

struct Worker;

struct JobGroupState {
  const SceneRef scene;
  const bool is_view;
  // The name of the devices that its scene is drawn on.
  const std::string kind;

  // The pool's mutex guards these.
  Share share;
  // A view stays with a worker, which knows it by this number.
  Worker* worker = nullptr;
  uint64_t view_number = 0;
  // What its last picture took to draw, and when that ended.
  std::optional<Seconds> last_frame{};
  Instant last_end{};
  // The workers that its jobs were lost with since one succeeded.
  int losses = 0;
  std::optional<Instant> closed_at{};

  // Held while a task's function runs.
  std::mutex callback_mutex{};
  bool listening = true;
};

struct Job {
  // Calls one of the task's functions, unless the group is closed.
  template <typename Call>
  void Tell(const Call& call) const {
    const std::lock_guard lock(group->callback_mutex);
    if (group->listening) call(task);
  }

  const std::shared_ptr<JobGroupState> group;
  const Task task;
  const Instant posted = SteadyNow();
  // These are set when it goes to a worker. Its start moves on while that is paused.
  uint64_t id = 0;
  uint64_t view_number = 0;
  Instant start{};
  // The renderer is done with it.
  bool drawn = false;
};
using JobRef = std::shared_ptr<Job>;

}  // namespace scenecast::scheduler
