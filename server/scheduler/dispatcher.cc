#include "server/scheduler/dispatcher.h"

#include "server/scheduler/worker_link.h"

namespace scenecast::scheduler {
namespace {

void LeaveWorker(JobGroupState& group) {
  if (Worker* worker = std::exchange(group.worker, nullptr)) {
    worker->link->CloseView(group.view_number);
    std::erase_if(worker->views, [&](const auto& view) { return view.get() == &group; });
  }
}

}  // namespace

std::set<std::string> Dispatcher::Dispatch(
    const std::function<PoolRoom(const std::string& kind)>& room, Instant now) {
  std::set<std::string> wanted;
  waiting_.Offer([&](const JobRef& job) {
    const Placement placement = Place(*job, workers_, room(job->group->kind), now);
    if (placement.needs_new_worker) wanted.insert(job->group->kind);
    if (placement.worker != nullptr) Start(job, *placement.worker, now);
    return placement.worker != nullptr;
  });
  return wanted;
}

void Dispatcher::Start(const JobRef& job, Worker& worker, Instant now) {
  JobGroupState& group = *job->group;
  if (group.is_view && group.worker != &worker) {
    views_moved_ += group.worker != nullptr ? 1 : 0;
    LeaveWorker(group);
    group.worker = &worker;
    group.view_number = ++last_number_;
    worker.views.push_back(job->group);
  }
  job->id = ++last_number_;
  job->view_number = group.view_number;
  job->start = now;
  worker.copies[group.scene].last_used = now;
  worker.jobs.push_back(job);
  worker.link->Send(job);
}

JobRef Dispatcher::NoteReply(Worker& worker, const ipc::Reply& reply, Instant now) {
  const auto found = std::ranges::find(worker.jobs, reply.job(), &Job::id);
  if (found == worker.jobs.end()) return nullptr;
  JobRef job = *found;
  JobGroupState& group = *job->group;
  if ((reply.has_drawn_seconds() || reply.last()) && !std::exchange(job->drawn, true)) {
    // Time that two jobs had in common is charged to the one that ended first.
    waiting_.Charge(group.share, now - std::max(job->start, std::exchange(worker.last_drawn, now)));
    Worker::Copy& copy = worker.copies[group.scene];
    copy.last_used = now;
    if (const Seconds drawing(reply.drawn_seconds());
        drawing > Seconds(0) && drawing < std::chrono::hours(24)) {
      timings_.queue.Add(job->start - job->posted);
      if (!reply.frame().shared())
        timings_.render.Add(std::chrono::round<Instant::duration>(drawing));
      // A first picture has its uploads and its shaders in it, so one slow one says little.
      std::optional<Seconds>& usual = group.is_view ? group.last_frame : copy.still_time;
      usual = usual ? drawing : std::min(drawing, kLongJob);
      group.last_end = now;
    }
  }
  if (reply.last()) {
    worker.jobs.erase(found);
    if (reply.kind_case() != ipc::Reply::KIND_NOT_SET || !group.is_view) group.losses = 0;
  }
  return job;
}

std::vector<JobRef> Dispatcher::Close(JobGroupState& group, Instant now) {
  group.closed_at = now;
  LeaveWorker(group);
  return waiting_.Remove([&](const JobRef& job) { return job->group.get() == &group; });
}

std::vector<JobRef> Dispatcher::RemoveAllOfKind(const std::string& kind) {
  return waiting_.Remove([&](const JobRef& job) { return job->group->kind == kind; });
}

bool Dispatcher::idle() const {
  return !waiting_.Any([](const JobRef&) { return true; }) &&
         std::ranges::all_of(workers_, [](const Worker& worker) { return worker.jobs.empty(); });
}

bool Dispatcher::IsAwaited(const SceneRef& scene) const {
  return waiting_.Any([&](const JobRef& job) { return job->group->scene == scene; });
}

void Dispatcher::ForgetAbsentClients() {
  std::set<std::string> present;
  for (const Worker& worker : workers_) {
    for (const JobRef& job : worker.jobs) present.insert(job->group->share.client);
    for (const auto& view : worker.views) present.insert(view->share.client);
  }
  waiting_.KeepOnly(present);
}

}  // namespace scenecast::scheduler
