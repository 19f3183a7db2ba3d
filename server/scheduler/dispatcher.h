// Gives waiting jobs to workers, and keeps the account of whose time they took.
#pragma once

#include <set>

#include "server/base/telemetry/timings.h"
#include "server/scheduler/placement.h"

namespace scenecast::scheduler {

// The pool's mutex guards it.
class Dispatcher {
 public:
  Dispatcher(Workers& workers, telemetry::Timings& timings)
      : workers_(workers), timings_(timings) {}

  void Add(const JobRef& job) { waiting_.Push(job->group->share, job); }
  // Starts those that can start. Returns the kinds of device that need another worker.
  std::set<std::string> Dispatch(const std::function<PoolRoom(const std::string& kind)>& room,
                                 Instant now);
  // Returns the job that the reply is about, or null.
  JobRef NoteReply(Worker& worker, const ipc::Reply& reply, Instant now);

  // Its waiting jobs are returned, and those that have started count as cancelled.
  std::vector<JobRef> Close(JobGroupState& group, Instant now);
  std::vector<JobRef> RemoveAllOfKind(const std::string& kind);
  bool idle() const;
  bool IsAwaited(const SceneRef& scene) const;
  void ForgetAbsentClients();

  uint64_t views_moved() const { return views_moved_; }

 private:
  void Start(const JobRef& job, Worker& worker, Instant now);

  Workers& workers_;
  telemetry::Timings& timings_;
  FairQueue<JobRef> waiting_;
  // For jobs and for views.
  uint64_t last_number_ = 0;
  uint64_t views_moved_ = 0;
};

}  // namespace scenecast::scheduler
