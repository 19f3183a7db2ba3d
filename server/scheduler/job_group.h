// One view's or one call's way to the render workers.
#pragma once

#include "server/scheduler/render_pool.h"

namespace scenecast::scheduler {

// Thread-safe. It belongs to the client of the call that makes it. When it goes, its jobs are
// cancelled, and it waits only for a task's function that is running.
class JobGroup {
 public:
  enum class Use { kView, kCall };
  struct Answer {
    ipc::Reply reply;
    std::string attachment;
  };

  JobGroup(RenderPool& pool, const SceneRef& scene, Use use);
  JobGroup(const JobGroup&) = delete;
  ~JobGroup() { Close(); }

  void Post(Task task);
  // Returns the job's replies, of which there is at least one. It tries again if a worker is lost,
  // and gives up when the current call is cancelled.
  absl::StatusOr<std::vector<Answer>> Run(const ipc::Job& request, uint64_t pixels = 0);
  // Nothing may be posted afterwards.
  void Close();

 private:
  RenderPool& pool_;
  const std::shared_ptr<JobGroupState> state_;
};

}  // namespace scenecast::scheduler
