#include "server/stream/render_thread.h"

#include <future>

#include "wire/status_macros.h"

namespace scenecast::stream {

absl::StatusOr<std::unique_ptr<RenderThread>> RenderThread::Start(const std::string& device,
                                                                  telemetry::Timings& timings) {
  auto self = std::make_unique<RenderThread>(timings);
  std::promise<absl::Status> started;
  std::future<absl::Status> status = started.get_future();
  self->thread_ = std::thread([owner = self.get(), device, started = std::move(started)]() mutable {
    const auto renderer = render::Renderer::Create(device);
    if (renderer.ok()) owner->device_ = (*renderer)->device();
    started.set_value(renderer.status());
    if (renderer.ok()) owner->Serve(**renderer);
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

render::RendererStats RenderThread::stats() const {
  const std::lock_guard lock(mutex_);
  return stats_;
}

std::optional<std::string> RenderThread::StuckSince(Instant since) const {
  const std::lock_guard lock(mutex_);
  return running_ && running_->since < since ? std::optional(running_->scene) : std::nullopt;
}

void RenderThread::Post(std::shared_ptr<Share> share, std::string scene, Job job) {
  const std::lock_guard lock(mutex_);
  tasks_.Push(std::move(share), {std::move(job), std::move(scene), SteadyNow()});
  wake_.notify_one();
}

void RenderThread::Run(std::string scene, const Job& job) {
  const auto done = std::make_shared<std::promise<void>>();
  Post(stills_, std::move(scene), [this, &job, done](render::Renderer& renderer) {
    const Seconds frame = job(renderer);
    // Here too, so that the caller finds its own job counted.
    const std::lock_guard lock(mutex_);
    stats_ = renderer.stats();
    done->set_value();
    return frame;
  });
  done->get_future().wait();
}

void RenderThread::Trim() {
  if (trim_waits_.exchange(true)) return;
  Post(std::make_shared<Share>(), "", [this](render::Renderer& renderer) {
    trim_waits_ = false;
    renderer.Trim();
    return Seconds(0);
  });
}

void RenderThread::Serve(render::Renderer& renderer) {
  std::unique_lock lock(mutex_);
  while (true) {
    stats_ = renderer.stats();
    wake_.wait(lock, [&] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    const Instant start = SteadyNow();
    Instant again = Instant::max();
    auto turn = tasks_.Pop(start, again);
    if (!turn) {
      wake_.wait_until(lock, again);
      continue;
    }
    running_ = {nullptr, turn->job.scene, start};
    lock.unlock();
    const Seconds frame = std::exchange(turn->job.job, nullptr)(renderer);
    if (frame > Seconds(0)) timings_.queue.Add(start - turn->job.since);
    lock.lock();
    running_.reset();
    tasks_.Done(turn->share, start, SteadyNow(), frame);
  }
}

}  // namespace scenecast::stream
