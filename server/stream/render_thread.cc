#include "server/stream/render_thread.h"

#include <future>

#include "server/render/failed_renderer.h"
#include "server/telemetry/log.h"
#include "wire/errors.h"

namespace scenecast::stream {
namespace {

// One that the device draws, and one that is being planned or read back.
constexpr size_t kMostRunning = 2;
// An error on the device fails every running job. So that one which keeps failing takes no other's
// second attempt with it, jobs do not overlap for a while.
constexpr int kJobsAloneAfterFailure = 256;

}  // namespace

absl::StatusOr<std::unique_ptr<RenderThread>> RenderThread::Start(Factory factory,
                                                                  telemetry::Timings& timings) {
  auto self = std::make_unique<RenderThread>(std::move(factory), timings);
  std::promise<absl::Status> started;
  std::future<absl::Status> status = started.get_future();
  self->thread_ = std::thread([owner = self.get(), started = std::move(started)]() mutable {
    auto renderer = owner->NewRenderer();
    if (!renderer.ok()) return started.set_value(renderer.status());
    owner->renderer_ = *std::move(renderer);
    owner->device_ = owner->renderer_->device();
    owner->stats_ = owner->renderer_->stats();
    started.set_value(absl::OkStatus());
    owner->Serve();
    owner->renderer_ = nullptr;
  });
  RETURN_IF_ERROR(status.get());
  return self;
}

RenderThread::~RenderThread() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

absl::StatusOr<std::unique_ptr<render::Renderer>> RenderThread::NewRenderer() {
  return factory_([this] {
    const std::lock_guard lock(mutex_);
    wake_.notify_one();
  });
}

render::RendererStats RenderThread::stats() const {
  const std::lock_guard lock(mutex_);
  return stats_;
}

std::optional<std::string> RenderThread::StuckSince(Instant since) const {
  const std::lock_guard lock(mutex_);
  if (running_.empty() || running_.front().start >= since) return std::nullopt;
  return running_.front().scene;
}

void RenderThread::Post(std::shared_ptr<Share> share, std::string scene, Job job) {
  const std::lock_guard lock(mutex_);
  tasks_.Push(std::move(share), {std::move(job), std::move(scene), SteadyNow()});
  wake_.notify_one();
}

absl::StatusOr<std::shared_ptr<const render::Picture>> RenderThread::Draw(
    const std::string& scene,
    const std::function<absl::StatusOr<render::PendingRef>(render::Renderer&)>& submit) {
  using Result = absl::StatusOr<std::shared_ptr<const render::Picture>>;
  const auto attempt = [&]() -> Result {
    const auto done = std::make_shared<std::promise<Result>>();
    Post(stills_, scene, [this, &submit, done](render::Renderer& renderer) -> Started {
      const absl::StatusOr<render::PendingRef> submitted = submit(renderer);
      const render::PendingRef pending = submitted.value_or(nullptr);
      return {pending, [this, done, pending, status = submitted.status()](const auto& drawn) {
                if (!status.ok() || !drawn.ok() || pending == nullptr) {
                  done->set_value(status.ok() && drawn.ok() ? Result(nullptr)
                                                            : Result(status.ok() ? drawn : status));
                  return Seconds(0);
                }
                timings_.render.Add(std::chrono::round<Instant::duration>(pending->time()));
                done->set_value(pending->picture());
                return pending->time();
              }};
    });
    return done->get_future().get();
  };
  const Result first = attempt();
  return IsRenderFailure(first.status()) ? attempt() : first;
}

absl::Status RenderThread::Run(const std::string& scene,
                               const std::function<absl::Status(render::Renderer&)>& query) {
  return Draw(scene,
              [&](render::Renderer& renderer) -> absl::StatusOr<render::PendingRef> {
                RETURN_IF_ERROR(query(renderer));
                return nullptr;
              })
      .status();
}

void RenderThread::Trim() {
  if (trim_waits_.exchange(true)) return;
  Post(std::make_shared<Share>(), "", [this](render::Renderer& renderer) {
    trim_waits_ = false;
    renderer.Trim();
    return Started{};
  });
}

// A job that queued behind a long frame could not give way to one that came later.
bool RenderThread::HasRoom() const {
  return running_.empty() || (jobs_to_run_alone_ == 0 && running_.size() < kMostRunning &&
                              running_.front().share->last_frame < kShortFrame);
}

void RenderThread::Serve() {
  Lock lock(mutex_);
  while (!stopping_ || !tasks_.empty() || !running_.empty()) {
    Instant again = Instant::max();
    if (!running_.empty() && running_.front().started.pending->ready()) {
      Complete(lock, running_.begin());
    } else if (auto turn = HasRoom() ? tasks_.Pop(SteadyNow(), again) : std::nullopt) {
      Begin(lock, *std::move(turn));
    } else if (again == Instant::max()) {
      wake_.wait(lock);
    } else {
      wake_.wait_until(lock, again);
    }
  }
}

void RenderThread::Begin(Lock& lock, FairQueue<Task>::Turn turn) {
  lock.unlock();
  const bool failed = !renderer_->status().ok();
  lock.lock();
  while (failed && !running_.empty()) Complete(lock, running_.begin());
  const auto job =
      running_.insert(running_.end(), {turn.share, turn.job.scene, turn.job.since, SteadyNow()});
  if (failed) ReplaceRenderer(lock);
  lock.unlock();
  job->started = std::exchange(turn.job.job, nullptr)(*renderer_);
  lock.lock();
  if (job->started.pending == nullptr) Complete(lock, job);
}

void RenderThread::Complete(Lock& lock, std::list<Running>::iterator job) {
  lock.unlock();
  Started started = std::move(job->started);
  const absl::Status status = started.pending ? started.pending->Finish() : absl::OkStatus();
  // First, so that whoever waits for the job finds it counted.
  const render::RendererStats stats = renderer_->stats();
  lock.lock();
  stats_ = stats;
  lock.unlock();
  const Seconds frame = started.then ? started.then(status) : Seconds(0);
  started = {};
  if (frame > Seconds(0)) timings_.queue.Add(job->start - job->posted);
  lock.lock();
  // Time that two jobs had in common is charged to the one that ended first.
  const Instant start = std::max(job->start, std::exchange(last_completed_, SteadyNow()));
  tasks_.Done(job->share, start, last_completed_, frame);
  running_.erase(job);
  jobs_to_run_alone_ = std::max(jobs_to_run_alone_ - 1, 0);
}

// If no new one starts, the job gets the error, and the next tries again.
void RenderThread::ReplaceRenderer(Lock& lock) {
  lock.unlock();
  telemetry::Log(telemetry::Level::kError, "the renderer failed, and starts again",
                 {{"cause", std::string(renderer_->status().message())}});
  // The old one goes first, as it may hold all the video memory.
  renderer_ = std::make_unique<render::FailedRenderer>(renderer_->status());
  jobs_to_run_alone_ = kJobsAloneAfterFailure;
  if (auto renderer = NewRenderer(); renderer.ok()) {
    renderer_ = *std::move(renderer);
    ++restarts_;
  } else {
    telemetry::Log(telemetry::Level::kError, "the renderer cannot start",
                   {{"cause", std::string(renderer.status().message())}});
  }
  lock.lock();
}

bool IsRenderFailure(const absl::Status& status) {
  return !status.ok() && wire::ToError(status).reason() == v1::REASON_RENDER_FAILED;
}

}  // namespace scenecast::stream
