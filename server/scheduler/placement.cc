#include "server/scheduler/placement.h"

namespace scenecast::scheduler {
namespace {

constexpr uint64_t kLargeStillPixels = uint64_t{1920} * 1080;
// A view counts as busy for this long after a frame.
constexpr auto kBusyFor = std::chrono::milliseconds(120);

const Job* OldestDrawing(const Worker& worker) {
  const auto found = std::ranges::find(worker.jobs, false, &Job::drawn);
  return found == worker.jobs.end() ? nullptr : found->get();
}

std::optional<Seconds> UsualTimeOf(const Job& job, const Worker& worker) {
  if (job.group->is_view) return job.group->last_frame;
  const auto copy = worker.copies.find(job.group->scene);
  return copy == worker.copies.end() ? std::nullopt : copy->second.still_time;
}

// A job may start while the picture of a short one is on the device.
bool HasRoom(const Worker& worker, const Job& job, Instant now) {
  const Job* first = OldestDrawing(worker);
  if (first == nullptr) return true;
  // One that was lost with a worker runs alone, so that the next loss tells whose fault it is.
  return std::ranges::count(worker.jobs, false, &Job::drawn) == 1 && first->group->losses == 0 &&
         job.group->losses == 0 && now - first->start < kShortFrame &&
         UsualTimeOf(*first, worker).value_or(kLongJob) < kShortFrame;
}

// Whether the job would leave the worker's views in peace.
bool Suits(const Job& job, const Worker& worker) {
  if (worker.views.empty()) return true;
  const JobGroupState& group = *job.group;
  if (group.losses > 1 || std::ranges::any_of(worker.views, [&](const auto& view) {
        return view->scene != group.scene;
      }))
    return false;
  return group.is_view || job.task.pixels == 0 ||
         (job.task.pixels <= kLargeStillPixels &&
          UsualTimeOf(job, worker) < std::max(10 * kLongJob, worker.LoadTimeOf(group.scene)));
}

// How long the job waits behind `blocker` before it goes to another worker.
Seconds PatienceOf(const Job& job, const Job& blocker, const Worker& worker) {
  const JobGroupState& group = *job.group;
  const bool same_scene = blocker.group->scene == group.scene;
  if (blocker.group == job.group || (same_scene && worker.IsLoading(group.scene)))
    return Seconds::max();
  const Seconds patience =
      std::max({group.is_view ? kLongJob : 10 * kLongJob, 2 * group.last_frame.value_or(Seconds(0)),
                worker.LoadTimeOf(group.scene)});
  if (!same_scene || blocker.task.pixels > 4 * std::max(job.task.pixels, kLargeStillPixels / 4))
    return patience;
  // What surprises one picture of a scene, such as a new shader or model, mostly awaits the others.
  if (!blocker.group->is_view) return std::max(patience, 10 * kLongJob);
  return group.last_frame && blocker.group->last_frame > patience ? patience
                                                                  : std::max(patience, Seconds(10));
}

// A light view has nothing waiting just after its own frame, so it would get one frame for each of
// a heavy view's. So while a much lighter one is busy, a heavy one rests for as long as its frame
// took.
bool IsResting(const JobGroupState& group, const Worker& worker, Instant now) {
  const Seconds own = group.last_frame.value_or(Seconds(0));
  return own > kShortFrame && now < group.last_end + own &&
         std::ranges::any_of(worker.views, [&](const auto& other) {
           return other->last_frame && 3 * *other->last_frame < own &&
                  now < other->last_end + kBusyFor;
         });
}

// Whether views have the worker, or else whether a call has.
bool IsTakenBy(bool views, const Worker& worker) {
  return views ? !worker.views.empty() : worker.views.empty() && !worker.jobs.empty();
}

bool Serves(const Worker& worker, const std::string& client) {
  return std::ranges::any_of(
             worker.jobs, [&](const JobRef& job) { return job->group->share.client == client; }) ||
         std::ranges::any_of(worker.views,
                             [&](const auto& view) { return view->share.client == client; });
}

// Whether the group may have a worker that is idle, or a new one.
bool MayTakeWorker(const JobGroupState& group, const Workers& workers, const PoolRoom& room) {
  size_t taken = 0;
  size_t own = 0;
  for (const Worker& worker : workers) {
    if (!IsTakenBy(group.is_view, worker)) continue;
    ++taken;
    own += Serves(worker, group.share.client) ? 1 : 0;
  }
  // With no tokens, a light view and what holds it up may well be one client's.
  const bool light_and_held_up =
      group.worker != nullptr && group.last_frame.value_or(kLongJob) < kLongJob;
  return taken == 0 ||
         (taken + 1 < room.most_workers && (own < room.workers_per_client || light_and_held_up));
}

// The worker for the job's scene that has the lowest rank. `rank` gives nothing for one that will
// not do.
template <typename Rank>
Worker* Best(const Job& job, Workers& workers, const Rank& rank) {
  Worker* best = nullptr;
  std::optional<int64_t> lowest;
  for (Worker& worker : workers) {
    if (!worker.ready || worker.gone || worker.device.name() != job.group->kind) continue;
    if (const std::optional<int64_t> own = rank(worker); own && (!lowest || own < lowest)) {
      lowest = own;
      best = &worker;
    }
  }
  return best;
}

std::optional<int64_t> RankIf(bool fit, int64_t rank) {
  return fit ? std::optional(rank) : std::nullopt;
}

Placement Choose(const Job& job, Workers& workers, const PoolRoom& room, Instant now) {
  const JobGroupState& group = *job.group;
  const auto has_copy = [&](const Worker& worker) {
    return worker.copies.contains(group.scene) && Suits(job, worker);
  };
  // With the most views, as those can share their pictures.
  Worker* home =
      group.worker != nullptr ? group.worker : Best(job, workers, [&](const Worker& worker) {
        return RankIf(has_copy(worker),
                      (worker.BusyFor(now) > kLongJob ? INT32_MAX : 0) - std::ssize(worker.views));
      });
  if (home != nullptr) {
    if (home->gone) return {};
    if (HasRoom(*home, job, now)) return {IsResting(group, *home, now) ? nullptr : home};
    if (const Job& blocker = *OldestDrawing(*home);
        now - blocker.start < PatienceOf(job, blocker, *home))
      return {};
  }

  if (Worker* other = Best(job, workers, [&](const Worker& worker) {
        return RankIf(has_copy(worker) && HasRoom(worker, job, now), 0);
      }))
    return {other};
  const bool may_take = MayTakeWorker(group, workers, room);
  // Calls take turns on a worker that is warm. A view would push the copies out of one.
  if (Worker* idle = Best(job, workers, [&](const Worker& worker) {
        return RankIf(may_take && worker.views.empty() && worker.jobs.empty(),
                      (group.is_view && !worker.copies.empty() ? 2 : 0) + (worker.stats ? 0 : 1));
      }))
    return {idle};
  if (may_take && room.can_grow) return {.needs_new_worker = true};
  // It shares with its own kind if there are any, so that no still holds up another scene's view.
  const auto alike = [&](const Worker& worker) {
    return worker.device.name() == group.kind && IsTakenBy(group.is_view, worker);
  };
  const bool any_alike = std::ranges::any_of(workers, alike);
  const auto own = [&](const Worker& worker) {
    return alike(worker) && Serves(worker, group.share.client);
  };
  const bool any_own = std::ranges::any_of(workers, own);
  return {Best(job, workers, [&](const Worker& worker) {
    const bool fits = any_own && !may_take ? own(worker) : alike(worker) || !any_alike;
    return RankIf(fits && OldestDrawing(worker) == nullptr, std::ssize(worker.views));
  })};
}

size_t BriefJobsOn(int device, const Workers& workers, Instant now) {
  size_t count = 0;
  for (const Worker& worker : workers) {
    for (const JobRef& job : worker.jobs)
      count += worker.device.number() == device && !job->drawn && now - job->start < 2 * kShortFrame
                   ? 1
                   : 0;
  }
  return count;
}

}  // namespace

Placement Place(const Job& job, Workers& workers, const PoolRoom& room, Instant now) {
  const Placement placement = Choose(job, workers, room, now);
  if (placement.worker != nullptr &&
      BriefJobsOn(placement.worker->device.number(), workers, now) >= room.jobs_per_device)
    return {};
  return placement;
}

}  // namespace scenecast::scheduler
