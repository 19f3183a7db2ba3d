#include "server/scheduler/render_pool.h"

#include <fmt/format.h>
#include <unistd.h>

#include "server/base/telemetry/log.h"
#include "server/components/materials/shader_use.h"
#include "server/ipc/structs.h"
#include "server/scheduler/worker_link.h"
#include "wire/status/errors.h"
#include "wire/status/status_macros.h"

namespace scenecast::scheduler {
namespace {

using namespace std::chrono_literals;

constexpr auto kBetweenLooks = 20ms;
constexpr auto kBetweenTrims = 1s;
// Long enough that a run of stills finds its scene loaded.
constexpr auto kCopyLingers = 10s;
// A spare's start would slow the first frames of the worker that it replaces.
constexpr auto kSpareDelay = 300ms;
// A job fails once this many workers in a row have been lost with it.
constexpr int kMostLosses = 3;
// About what a worker needs for a first picture.
constexpr uint64_t kBytesOfAWorker = 128 << 20;

KillDecision DecisionOn(const Worker& worker, const absl::Status& ending) {
  if (!worker.failure)
    return {ending, absl::IsResourceExhausted(ending) ? KillDecision::Blame::kOldestJob
                                                      : KillDecision::Blame::kAnyJob};
  absl::Status cause = wire::FromError(worker.failure->error());
  if (worker.failure->shader() != 0 && !worker.jobs.empty()) {
    const scene::Records records =
        worker.jobs.front()->group->scene->published().Snapshot().changes;
    cause =
        absl::InternalError(fmt::format("{}. It is {}", std::string(cause.message()),
                                        scene::DescribeShader(worker.failure->shader(), records)));
  }
  return {cause};
}

void End(const Job& job, const absl::Status& status) {
  job.Tell([&](const Task& task) { task.on_end(status); });
}

}  // namespace

absl::StatusOr<std::unique_ptr<RenderPool>> RenderPool::Start(
    const render::RendererSettings& settings, const std::string& encoder, store::BlobStore& blobs,
    telemetry::Timings& timings) {
  auto pool = std::make_unique<RenderPool>(settings, encoder, blobs, timings);
  Lock lock(pool->mutex_);
  pool->started_.wait(lock, [&] { return !pool->devices_.empty() || !pool->start_failure_.ok(); });
  const absl::Status failure = pool->start_failure_;
  lock.unlock();
  RETURN_IF_ERROR(failure);
  return pool;
}

RenderPool::RenderPool(const render::RendererSettings& settings, const std::string& encoder,
                       store::BlobStore& blobs, telemetry::Timings& timings)
    : limits_(settings.limits), blobs_(blobs), dispatcher_(workers_, timings) {
  start_.set_device(settings.device);
  start_.set_encoder(encoder);
  start_.set_frame_path(static_cast<int>(settings.path));
  start_.set_redraw(static_cast<int>(settings.redraw));
  start_.set_limits(ipc::Pack(limits_));
  start_.set_json_log(telemetry::LogIsJson());
  start_.set_verbose(telemetry::LogIsVerbose());
  supervisor_ = std::thread([this] { Supervise(); });
}

RenderPool::~RenderPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  supervisor_.join();
}

absl::Status RenderPool::status() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(workers_, &Worker::ready) ? absl::OkStatus() : start_failure_;
}

PoolStats RenderPool::stats() const {
  const std::lock_guard lock(mutex_);
  PoolStats stats = past_;
  stats.workers = workers_.size();
  stats.views_moved = dispatcher_.views_moved();
  for (const Worker& worker : workers_) {
    stats.heap_bytes += worker.heap_bytes;
    stats.memory_bytes += worker.memory_bytes;
    if (!worker.stats) continue;
    AddCounters(*worker.stats, stats.renderer);
    AddLevels(*worker.stats, stats.renderer);
  }
  return stats;
}

void RenderPool::Post(const JobRef& job) {
  const std::lock_guard lock(mutex_);
  dispatcher_.Add(job);
  Dispatch();
  if (std::exchange(dozing_, false)) wake_.notify_one();
}

void RenderPool::Close(JobGroupState& group) {
  std::vector<JobRef> dropped;
  const std::lock_guard lock(mutex_);
  dropped = dispatcher_.Close(group, SteadyNow());
}

bool RenderPool::MayStartWorker() const {
  return workers_.empty() || (workers_.size() < limits_.max_render_workers && !short_of_memory_);
}

void RenderPool::Dispatch() {
  const auto room = [&](const std::string& kind) -> PoolRoom {
    static const size_t kJobsPerDevice = std::max(2U, std::thread::hardware_concurrency() / 2);
    const bool starting = std::ranges::any_of(workers_, [&](const Worker& worker) {
      return !worker.ready && worker.device.name() == kind;
    });
    return {start_failure_.ok() && (starting || MayStartWorker()),
            std::max<size_t>(1, limits_.max_render_workers / 2), kJobsPerDevice,
            limits_.max_render_workers};
  };
  const std::set<std::string> before =
      std::exchange(wanted_, dispatcher_.Dispatch(room, SteadyNow()));
  if (wanted_ != before) wake_.notify_one();
}

void RenderPool::NoteReady(Worker& worker, const ipc::Ready& ready) {
  worker.ready = true;
  start_failure_ = absl::OkStatus();
  if (!devices_.empty()) return;
  abilities_ = ready;
  worker.device = ready.device();
  devices_.assign(ready.gpus().begin(), ready.gpus().end());
  if (devices_.empty()) devices_ = {ready.device()};
  started_.notify_all();
}

void RenderPool::OnReply(Worker& worker, ipc::Reply& reply, std::string& attachment) {
  Lock lock(mutex_);
  if (reply.has_failure()) worker.failure = reply.failure();
  if (worker.gone) return;
  if (reply.has_ready()) NoteReady(worker, reply.ready());
  if (reply.has_trimmed()) {
    worker.trimming = false;
    worker.heap_bytes = reply.trimmed();
  }
  for (auto& [scene, copy] : worker.copies) {
    if (reply.has_loaded() && NumberOf(scene) == reply.loaded().scene())
      copy.load_time =
          std::max(copy.load_time.value_or(Seconds(0)), Seconds(reply.loaded().seconds()));
  }
  if (const auto stats = ipc::Unpack<render::RendererStats>(reply.stats())) {
    if (stats->frames != (worker.stats ? worker.stats->frames : 0)) {
      past_.renderer.draws = stats->draws;
      past_.renderer.items_drawn = stats->items_drawn;
    }
    worker.stats = stats;
  }
  const JobRef job = dispatcher_.NoteReply(worker, reply, SteadyNow());
  if (reply.has_ready() || reply.has_drawn_seconds() || reply.last()) Dispatch();
  lock.unlock();
  if (job == nullptr) return;
  const bool last = reply.last();
  const absl::Status outcome =
      reply.has_error() ? wire::FromError(reply.error()) : absl::OkStatus();
  job->Tell([&](const Task& task) {
    if (reply.kind_case() != ipc::Reply::KIND_NOT_SET) task.on_reply(reply, attachment);
    if (last) task.on_end(outcome);
  });
}

void RenderPool::Supervise() {
  Lock lock(mutex_);
  Instant last_look = SteadyNow();
  Instant last_busy = last_look;
  for (Instant next_trim = last_look; !stopping_;) {
    const Instant now = SteadyNow();
    // If the whole server stood still, that says nothing of a worker.
    Measure(std::min<Seconds>(now - std::exchange(last_look, now), 5 * kBetweenLooks));
    RemoveFaulty();
    if (now >= next_trim) {
      next_trim = now + kBetweenTrims;
      TrimWorkers();
    }
    Dispatch();
    StartSpares();
    std::erase_if(teardowns_, [](const auto& teardown) {
      return teardown.wait_for(0s) == std::future_status::ready;
    });
    if (!dispatcher_.idle()) last_busy = now;
    dozing_ = now > last_busy + kBetweenTrims;
    wake_.wait_until(lock, dozing_ ? next_trim : now + kBetweenLooks);
  }
  while (!workers_.empty())
    Remove(workers_.front(), KillDecision{absl::OkStatus(), KillDecision::Blame::kNobody});
  lock.unlock();
  teardowns_.clear();
}

void RenderPool::Measure(Seconds elapsed) {
  const std::vector<Worker*> paused = ChoosePaused(workers_, SteadyNow());
  for (Worker& worker : workers_) {
    const WorkerProcess& process = worker.link->process();
    worker.memory_bytes = PrivateBytesOf(process.pid());
    const bool stood =
        std::exchange(worker.processor_time, process.processor_time()) == worker.processor_time;
    const bool excused = worker.paused || worker.link->preparing();
    worker.silence = stood && !worker.jobs.empty() ? worker.silence + (excused ? 0s : elapsed) : 0s;
    for (const JobRef& job : worker.jobs)
      job->start += std::chrono::round<Instant::duration>(worker.paused ? elapsed : 0s);
    const bool pause = std::ranges::count(paused, &worker) > 0;
    if (std::exchange(worker.paused, pause) != pause) process.SetPaused(pause);
  }
}

void RenderPool::RemoveFaulty() {
  const auto awaited = [this](const SceneRef& scene) { return dispatcher_.IsAwaited(scene); };
  uint64_t bytes = 0;
  for (auto next = workers_.begin(); next != workers_.end();) {
    Worker& worker = *next++;
    if (std::optional<KillDecision> decision;
        worker.gone || (decision = Judge(worker, limits_, awaited, SteadyNow()))) {
      Remove(worker, std::move(decision));
    } else {
      bytes += worker.memory_bytes;
    }
  }
  // The rest of the memory is for what grows before the next look.
  const uint64_t allowed = MemoryAllowed() / 10 * 9;
  Limits limits = limits_;
  limits.max_worker_memory_bytes = std::min(limits.max_worker_memory_bytes,
                                            allowed - std::min(allowed, PrivateBytesOf(getpid())));
  short_of_memory_ = bytes + kBytesOfAWorker > limits.max_worker_memory_bytes;
  const absl::Status fits =
      CheckLimit(limits, &Limits::max_worker_memory_bytes, bytes, "bytes in the render workers");
  if (Worker* largest = fits.ok() ? nullptr : ChooseForMemory(workers_))
    Remove(*largest, KillDecision{fits, KillDecision::Blame::kOldestJob});
}

void RenderPool::TrimWorkers() {
  dispatcher_.ForgetAbsentClients();
  const Instant now = SteadyNow();
  std::set<std::string> has_spare;
  // The newest spare of each kind stays, as it holds the least.
  for (auto next = workers_.end(); next != workers_.begin();) {
    Worker& worker = *std::prev(next);
    if (worker.ready && worker.unused() && !has_spare.insert(worker.device.name()).second &&
        now > worker.last_drawn + kCopyLingers) {
      Remove(worker, KillDecision{absl::OkStatus(), KillDecision::Blame::kNobody});
      continue;
    }
    --next;
    // A trim would break the silence of one that hangs.
    if ((!worker.stats && worker.copies.empty()) || worker.silence > 0s ||
        std::exchange(worker.trimming, true))
      continue;
    std::vector<SceneRef> closed;
    for (const auto& entry : worker.copies) {
      const SceneRef& scene = entry.first;
      const bool needed = std::ranges::count(worker.views, scene, &JobGroupState::scene) > 0 ||
                          std::ranges::any_of(worker.jobs, [&](const JobRef& job) {
                            return job->group->scene == scene;
                          });
      if (!needed && (now > entry.second.last_used + kCopyLingers || !scene->status().ok()))
        closed.push_back(scene);
    }
    for (const SceneRef& scene : closed) worker.copies.erase(scene);
    worker.link->Trim(std::move(closed));
  }
}

void RenderPool::StartSpares() {
  const Instant now = SteadyNow();
  if (now < next_start_) return;
  if (devices_.empty() && workers_.empty() && start_failure_.ok()) StartWorker({});
  // Those with the fewest workers first.
  std::vector<ipc::Ready::Device> devices = devices_;
  std::ranges::stable_sort(devices, {}, [&](const ipc::Ready::Device& device) {
    return std::ranges::count(workers_, device.number(),
                              [](const Worker& worker) { return worker.device.number(); });
  });
  bool all_have_spares = true;
  for (const ipc::Ready::Device& device : devices) {
    const auto of_kind = [&](const Worker& worker) {
      return worker.device.name() == device.name();
    };
    if (std::ranges::any_of(
            workers_, [&](const Worker& worker) { return of_kind(worker) && worker.unused(); }))
      continue;
    all_have_spares = false;
    if (std::ranges::none_of(workers_, of_kind) ||
        (MayStartWorker() &&
         (wanted_.contains(device.name()) || now > lacks_spare_since_.value_or(now) + kSpareDelay)))
      StartWorker(device);
  }
  lacks_spare_since_ =
      all_have_spares ? std::nullopt : std::optional(lacks_spare_since_.value_or(now));
}

void RenderPool::StartWorker(const ipc::Ready::Device& device) {
  absl::StatusOr<std::unique_ptr<WorkerProcess>> process = WorkerProcess::Start();
  if (!process.ok()) return NoteFailedStart(device, process.status());
  ipc::Start start = start_;
  // Whatever "auto" would find now, a scene stays on its kind of device.
  if (!devices_.empty()) start.set_device(std::to_string(device.number()));
  Worker& worker = workers_.emplace_back();
  worker.device = device;
  const auto on_closed = [this, &worker] {
    const std::lock_guard lock(mutex_);
    worker.gone = true;
    wake_.notify_one();
  };
  worker.link = std::make_shared<WorkerLink>(
      *std::move(process), start, blobs_,
      WorkerLink::Listener{std::bind_front(&RenderPool::OnReply, this, std::ref(worker)),
                           on_closed});
}

void RenderPool::NoteFailedStart(const ipc::Ready::Device& device, const absl::Status& cause) {
  if (!devices_.empty())
    telemetry::Log(telemetry::Level::kError, "a render worker cannot start",
                   {{"cause", std::string(cause.message())}});
  // One may have been killed as it started, so the second follows at once.
  const bool again = !std::exchange(start_failure_, cause).ok();
  next_start_ = SteadyNow() + (again ? 1s : 0s);
  started_.notify_all();
  if (!again || std::ranges::any_of(workers_, [&](const Worker& worker) {
        return worker.ready && worker.device.name() == device.name();
      }))
    return;
  teardowns_.push_back(
      std::async(std::launch::async, [cause, jobs = dispatcher_.RemoveAllOfKind(device.name())] {
        for (const JobRef& job : jobs)
          End(*job, wire::Error(v1::REASON_RENDER_FAILED,
                                "no render worker starts: " + std::string(cause.message())));
      }));
}

void RenderPool::Remove(Worker& worker, std::optional<KillDecision> decision) {
  worker.gone = true;
  if (worker.stats) AddCounters(*worker.stats, past_.renderer);
  for (const auto& view : std::exchange(worker.views, {})) view->worker = nullptr;
  Workers removed;
  removed.splice(removed.end(), workers_,
                 std::ranges::find(workers_, &worker, [](const Worker& other) { return &other; }));
  teardowns_.push_back(std::async(std::launch::async, [this, removed = std::move(removed),
                                                       decision = std::move(decision)]() mutable {
    TearDown(removed.front(), decision);
    removed.clear();
  }));
}

void RenderPool::TearDown(Worker& worker, std::optional<KillDecision> decision) {
  const absl::Status ending = worker.link->Stop();
  if (!decision) decision = DecisionOn(worker, ending);
  if (decision->cause.ok()) return;
  const std::string cause(decision->cause.message());
  Lock lock(mutex_);
  if (!worker.ready) {
    if (!stopping_) NoteFailedStart(worker.device, decision->cause);
    return wake_.notify_one();
  }
  const bool faulty = decision->blame != KillDecision::Blame::kNobody;
  past_.workers_lost += faulty ? 1 : 0;
  std::set<JobGroupState*> suspects;
  std::vector<absl::Status> outcomes;
  for (const JobRef& job : worker.jobs) {
    if (decision->blame == KillDecision::Blame::kAnyJob && suspects.insert(job->group.get()).second)
      ++job->group->losses;
    absl::Status& outcome = outcomes.emplace_back(absl::UnavailableError(cause));
    if (job->group->losses >= kMostLosses)
      outcome = wire::Error(
          v1::REASON_RENDER_FAILED,
          fmt::format("{} render workers in a row failed on this: {}", kMostLosses, cause));
    if (decision->blame == KillDecision::Blame::kOldestJob && job == worker.jobs.front())
      outcome = decision->cause;
  }
  lock.unlock();
  telemetry::Log(faulty ? telemetry::Level::kWarning : telemetry::Level::kDebug,
                 "a render worker is replaced",
                 {{"cause", cause},
                  {"scene", worker.jobs.empty() ? "" : worker.jobs.front()->group->scene->name()}});
  auto outcome = outcomes.begin();
  for (const JobRef& job : worker.jobs) End(*job, *outcome++);
}

}  // namespace scenecast::scheduler
