// What the pool knows of one render worker.
#pragma once

#include "server/render/renderer.h"
#include "server/scheduler/job.h"

namespace scenecast::scheduler {

class WorkerLink;

// A frame that is shorter than this holds nobody up.
inline constexpr Seconds kShortFrame{0.03};
// A job that has run for longer holds up the views that wait for it.
inline constexpr Seconds kLongJob{0.1};

// The pool's mutex guards it.
struct Worker {
  // Of a scene that it has a copy of.
  struct Copy {
    Instant last_used;
    // The longest that an update of it took, which is about what another worker would need.
    // Nothing until the first has ended.
    std::optional<Seconds> load_time{};
    // Of the last still.
    std::optional<Seconds> still_time{};
  };

  bool unused() const { return jobs.empty() && views.empty() && copies.empty(); }
  // How long its oldest job has run.
  Seconds BusyFor(Instant now) const {
    return jobs.empty() ? Seconds(0) : Seconds(now - jobs.front()->start);
  }
  Seconds LoadTimeOf(const SceneRef& scene) const {
    const auto found = copies.find(scene);
    return found == copies.end() ? Seconds(0) : found->second.load_time.value_or(Seconds(0));
  }
  bool IsLoading(const SceneRef& scene) const {
    const auto found = copies.find(scene);
    return found != copies.end() && !found->second.load_time;
  }

  ipc::Ready::Device device;
  bool ready = false;
  // Those that it has been given and has not ended, the oldest first.
  std::list<JobRef> jobs;
  std::vector<std::shared_ptr<JobGroupState>> views;
  std::map<SceneRef, Copy> copies;
  // When it began, or last finished drawing.
  Instant last_drawn = SteadyNow();
  bool paused = false;
  // For how long it has had a job and used no processor time.
  Seconds silence{};
  Seconds processor_time{};
  uint64_t memory_bytes = 0;

  // As it last told them.
  std::optional<render::RendererStats> stats;
  uint64_t heap_bytes = 0;
  std::optional<ipc::Failure> failure;
  bool trimming = false;
  // Its socket has closed, or it has left the pool.
  bool gone = false;
  std::shared_ptr<WorkerLink> link;
};
using Workers = std::list<Worker>;

}  // namespace scenecast::scheduler
