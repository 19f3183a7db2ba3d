#include "server/worker/render_thread.h"

#include <future>

#include "wire/status/status_macros.h"

namespace scenecast::worker {
namespace {

// One that the device draws, and one that is being planned or read back.
constexpr size_t kMostStarted = 2;

bool Finish(render::Renderer& renderer, const RenderThread::Started& started) {
  if ((started.pending != nullptr && !started.pending->Finish().ok()) || !renderer.status().ok())
    return false;
  if (started.then) started.then();
  return true;
}

}  // namespace

absl::StatusOr<std::unique_ptr<RenderThread>> RenderThread::Start(Factory factory,
                                                                  OnFailure on_failure) {
  auto self = std::make_unique<RenderThread>();
  std::promise<absl::Status> started;
  std::future<absl::Status> status = started.get_future();
  self->thread_ =
      std::thread([owner = self.get(), factory = std::move(factory),
                   on_failure = std::move(on_failure), started = std::move(started)]() mutable {
        const auto renderer = factory([owner] {
          const std::lock_guard lock(owner->mutex_);
          owner->wake_.notify_one();
        });
        if (renderer.ok()) owner->device_ = (*renderer)->device();
        started.set_value(renderer.status());
        if (renderer.ok() && !owner->Serve(**renderer)) on_failure(**renderer);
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

void RenderThread::Post(Job job) {
  {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
  }
  wake_.notify_one();
}

bool RenderThread::Serve(render::Renderer& renderer) {
  std::deque<Started> running;
  while (true) {
    std::unique_lock lock(mutex_);
    const auto drawn = [&] { return !running.empty() && running.front().pending->ready(); };
    wake_.wait(lock, [&] {
      return drawn() || (!jobs_.empty() && running.size() < kMostStarted) ||
             (stopping_ && running.empty());
    });
    if (drawn()) {
      lock.unlock();
      if (!Finish(renderer, running.front())) return false;
      running.pop_front();
      continue;
    }
    if (jobs_.empty()) return true;
    const Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    Started started = job(renderer);
    if (started.pending != nullptr) {
      running.push_back(std::move(started));
    } else if (!Finish(renderer, started)) {
      return false;
    }
  }
}

}  // namespace scenecast::worker
