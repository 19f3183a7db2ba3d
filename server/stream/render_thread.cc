#include "server/stream/render_thread.h"

#include <future>

#include "wire/status_macros.h"

namespace scenecast::stream {

absl::StatusOr<std::unique_ptr<RenderThread>> RenderThread::Start(const std::string& device) {
  auto self = std::make_unique<RenderThread>();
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

void RenderThread::Post(Job job) {
  const std::lock_guard lock(mutex_);
  jobs_.push_back(std::move(job));
  wake_.notify_one();
}

void RenderThread::Run(const Job& job) {
  const auto done = std::make_shared<std::promise<void>>();
  Post([this, &job, done](render::Renderer& renderer) {
    job(renderer);
    // Here too, so that the caller finds its own job counted.
    const std::lock_guard lock(mutex_);
    stats_ = renderer.stats();
    done->set_value();
  });
  done->get_future().wait();
}

void RenderThread::Serve(render::Renderer& renderer) {
  std::unique_lock lock(mutex_);
  while (true) {
    stats_ = renderer.stats();
    wake_.wait(lock, [&] { return stopping_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    std::exchange(job, nullptr)(renderer);
    lock.lock();
  }
}

}  // namespace scenecast::stream
