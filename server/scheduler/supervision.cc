#include "server/scheduler/supervision.h"

#include <set>

#include <fmt/format.h>

#include "wire/status/errors.h"

namespace scenecast::scheduler {
namespace {

// Someone whose frame ended this long ago still needs the machine.
constexpr auto kStillActive = std::chrono::milliseconds(500);
// A cancelled job has this long to end by itself.
constexpr auto kCancelledGrace = std::chrono::milliseconds(500);
// A software rasteriser is never idle in a frame. A GPU's driver may be.
constexpr Seconds kLongestSilence(1.2);
constexpr Seconds kLongestSilenceOnGpu(10);
// Its other views may keep a worker busy while the encoder of one hangs.
constexpr Seconds kLongestEncoding(20);

}  // namespace

std::vector<Worker*> ChoosePaused(Workers& workers, Instant now) {
  std::map<std::string, std::vector<Worker*>> long_jobs;
  bool brief_work = false;
  for (Worker& worker : workers) {
    if (worker.BusyFor(now) <= kLongJob) {
      brief_work = brief_work || (worker.stats && now < worker.last_drawn + kStillActive &&
                                  !worker.views.empty());
      continue;
    }
    const std::string& client = worker.jobs.front()->group->share.client;
    // To pause one would hold up any other client's views that it has.
    if (std::ranges::all_of(worker.views,
                            [&](const auto& view) { return view->share.client == client; }))
      long_jobs[client].push_back(&worker);
  }
  std::vector<Worker*> paused;
  for (auto& [client, own] : long_jobs) {
    if (!brief_work && long_jobs.size() == 1) break;
    own.erase(std::ranges::min_element(own, {},
                                       [&](const Worker* worker) { return worker->BusyFor(now); }));
    paused.insert(paused.end(), own.begin(), own.end());
  }
  return paused;
}

std::optional<KillDecision> Judge(const Worker& worker, const Limits& limits,
                                  const std::function<bool(const SceneRef&)>& awaited,
                                  Instant now) {
  if (worker.silence > (worker.device.gpu() ? kLongestSilenceOnGpu : kLongestSilence))
    return KillDecision{absl::InternalError("the worker hung")};
  for (const JobRef& job : worker.jobs) {
    const JobGroupState& group = *job->group;
    if (group.is_view && job->drawn && !worker.paused &&
        now > std::max(job->start, group.last_end) + kLongestEncoding)
      return KillDecision{absl::InternalError("the encoder hung")};
  }
  const Seconds busy = worker.ready ? worker.BusyFor(now) : now - worker.last_drawn;
  if (busy.count() > static_cast<double>(worker.ready ? limits.max_frame_seconds : 60)) {
    if (!worker.ready)
      return KillDecision{absl::InternalError("the worker did not start in a minute")};
    return KillDecision{
        wire::Error(v1::REASON_LIMIT_EXCEEDED,
                    fmt::format("the picture takes longer than the limit max_frame_seconds of {}",
                                limits.max_frame_seconds)),
        KillDecision::Blame::kOldestJob};
  }
  // Its views would have to load their scenes again, which must cost less than has been wasted.
  if (std::ranges::any_of(worker.views,
                          [&](const auto& view) { return worker.LoadTimeOf(view->scene) > busy; }))
    return std::nullopt;
  for (const JobRef& job : worker.jobs) {
    const JobGroupState& group = *job->group;
    // A client whose deadline is shorter than the loading must still get through in the end.
    if (group.closed_at && now > *group.closed_at + kCancelledGrace &&
        !(worker.IsLoading(group.scene) && awaited(group.scene)))
      return KillDecision{absl::CancelledError("its job was cancelled"),
                          KillDecision::Blame::kNobody};
  }
  return std::nullopt;
}

Worker* ChooseForMemory(Workers& workers) {
  const auto rank = [](const Worker& worker) {
    return std::tuple(!worker.unused(), worker.jobs.empty() && worker.views.empty(),
                      worker.memory_bytes);
  };
  const auto chosen = std::ranges::max_element(workers, {}, rank);
  return chosen == workers.end() || chosen->unused() ? nullptr : &*chosen;
}

}  // namespace scenecast::scheduler
