#include <condition_variable>
#include <deque>
#include <thread>

#include <scenecast/watch.h>

#include "client-sdk/src/connection.h"
#include "conversions.h"
#include "wire/protocol/changes.h"
#include "wire/protocol/fragments.h"

namespace scenecast {
namespace {

// With this many events waiting, the stream is not read.
constexpr size_t kMostWaiting = 16;

// A thread that takes whole events from the server, and resumes from the last when the call breaks.
class Follower {
 public:
  // `take` is called with `mutex` held by `lock`.
  using Take = std::function<void(v1::WatchEvent&, std::unique_lock<std::mutex>& lock)>;

  Follower(std::shared_ptr<Transport> transport, v1::WatchRequest request, Take take)
      : transport_(std::move(transport)), request_(std::move(request)), take_(std::move(take)) {}
  Follower(const Follower&) = delete;

  ~Follower() {
    {
      const std::lock_guard lock(mutex);
      ended.Update(absl::CancelledError("the watch was closed"));
      if (context_ != nullptr) context_->TryCancel();
    }
    changed.notify_all();
    if (thread_.joinable()) thread_.join();
  }

  // Returns once the first event has been taken.
  absl::Status Start() {
    thread_ = std::thread([this] { Run(); });
    std::unique_lock lock(mutex);
    return Await(lock, {}, [&] { return begun_; });
  }

  absl::Status Await(std::unique_lock<std::mutex>& lock, Timeout timeout,
                     const std::function<bool()>& done) {
    changed.wait_until(lock, transport_->DeadlineAfter(timeout),
                       [&] { return done() || !ended.ok(); });
    if (done()) return absl::OkStatus();
    return ended.ok() ? absl::DeadlineExceededError("the edit did not come in time") : ended;
  }

  std::mutex mutex;
  std::condition_variable changed;
  absl::Status ended;

 private:
  void Run() {
    Backoff backoff(transport_->options().reconnect_for);
    std::unique_lock lock(mutex);
    while (ended.ok()) {
      const absl::Status status = RunCall(backoff, lock);
      const std::optional<Deadline> again =
          absl::IsUnavailable(status) ? backoff.Next() : std::nullopt;
      if (!again) {
        ended.Update(status);
        break;
      }
      lock.unlock();
      transport_->Pause(*again, [&] {
        const std::lock_guard reading(mutex);
        return !ended.ok();
      });
      lock.lock();
    }
    changed.notify_all();
  }

  absl::Status RunCall(Backoff& backoff, std::unique_lock<std::mutex>& lock) {
    context_ = transport_->NewContext(request_.scene(), std::nullopt);
    lock.unlock();
    const auto reader = transport_->stub().Watch(context_.get(), request_);
    v1::WatchEvent event;
    for (v1::WatchEvent piece; wire::ReadWhole(*reader, piece);) {
      backoff.Reset();
      const bool more = piece.more();
      for (v1::Change& change : *piece.mutable_changes()) event.add_changes()->Swap(&change);
      if (more) continue;
      piece.mutable_changes()->Swap(event.mutable_changes());
      event.clear_changes();
      // Kinds that are newer than this build are skipped, and a resumption is news only at first.
      if (!v1::WatchEventKind_IsValid(piece.kind()) ||
          (begun_ && piece.kind() == v1::WATCH_EVENT_KIND_RESUMED))
        continue;
      *request_.mutable_resume_from() = piece.position();
      request_.set_resume_key(piece.resume_key());
      lock.lock();
      take_(piece, lock);
      begun_ = true;
      lock.unlock();
      changed.notify_all();
    }
    const grpc::Status status = reader->Finish();
    lock.lock();
    return status.ok() ? absl::UnavailableError("the server ended the watch")
                       : transport_->StatusOf(status, *context_);
  }

  const std::shared_ptr<Transport> transport_;
  v1::WatchRequest request_;
  const Take take_;
  std::unique_ptr<grpc::ClientContext> context_;
  bool begun_ = false;
  std::thread thread_;
};

absl::StatusOr<v1::WatchRequest> RequestOf(const std::string& scene, const WatchOptions& options) {
  v1::WatchRequest request;
  request.set_scene(scene);
  Convert(options.filter, *request.mutable_filter());
  Convert(options.resume_from, *request.mutable_resume_from());
  request.set_resume_key(options.resume_key);
  if (options.max_rate) request.set_max_rate(*options.max_rate);
  RETURN_IF_ERROR(CheckText(request));
  return request;
}

}  // namespace

class Watch::Stream {
 public:
  Stream(std::shared_ptr<Transport> transport, v1::WatchRequest request)
      : follower(std::move(transport), std::move(request),
                 [this](v1::WatchEvent& event, auto& lock) {
                   follower.changed.wait(
                       lock, [&] { return waiting.size() < kMostWaiting || !follower.ended.ok(); });
                   if (follower.ended.ok()) waiting.push_back(std::move(event));
                 }) {}

  std::deque<v1::WatchEvent> waiting;
  // Last, since its thread uses the rest.
  Follower follower;
};

Watch::Watch(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}
Watch::Watch(Watch&& other) noexcept = default;
Watch& Watch::operator=(Watch&& other) noexcept = default;
Watch::~Watch() = default;

absl::StatusOr<WatchEvent> Watch::Next(Timeout timeout) {
  std::unique_lock lock(stream_->follower.mutex);
  RETURN_IF_ERROR(
      stream_->follower.Await(lock, timeout, [&] { return !stream_->waiting.empty(); }));
  const v1::WatchEvent event = std::move(stream_->waiting.front());
  stream_->waiting.pop_front();
  lock.unlock();
  stream_->follower.changed.notify_all();
  return Converted<WatchEvent>(event);
}

absl::StatusOr<Watch> RemoteScene::OpenWatch(const WatchOptions& options) const {
  ASSIGN_OR_RETURN(v1::WatchRequest request, RequestOf(name(), options));
  auto stream = std::make_unique<Watch::Stream>(connection_->transport(), std::move(request));
  RETURN_IF_ERROR(stream->follower.Start());
  return Watch(std::move(stream));
}

class Mirror::Stream {
 public:
  Stream(std::shared_ptr<Transport> transport, v1::WatchRequest request)
      : follower(std::move(transport), std::move(request),
                 [this](const v1::WatchEvent& event, auto&) {
                   if (event.kind() == v1::WATCH_EVENT_KIND_SNAPSHOT) scene.Clear();
                   for (const v1::Change& change : event.changes())
                     wire::ApplyChange(change, scene);
                   Convert(event.position(), position);
                 }) {}

  v1::Scene scene;
  Position position;
  // Last, since its thread uses the rest.
  Follower follower;
};

Mirror::Mirror(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}
Mirror::Mirror(Mirror&& other) noexcept = default;
Mirror& Mirror::operator=(Mirror&& other) noexcept = default;
Mirror::~Mirror() = default;

Snapshot Mirror::Read() const {
  const std::lock_guard lock(stream_->follower.mutex);
  return {stream_->position, Converted<Scene>(stream_->scene)};
}

std::optional<Node> Mirror::FindNode(const std::string& id) const {
  const std::lock_guard lock(stream_->follower.mutex);
  const auto found = stream_->scene.nodes().find(id);
  if (found == stream_->scene.nodes().end()) return std::nullopt;
  return Converted<Node>(found->second);
}

Position Mirror::position() const {
  const std::lock_guard lock(stream_->follower.mutex);
  return stream_->position;
}

absl::Status Mirror::WaitFor(const Position& position, Timeout timeout) const {
  std::unique_lock lock(stream_->follower.mutex);
  return stream_->follower.Await(lock, timeout, [&] {
    return Includes(stream_->position, {position.epoch, position.revision});
  });
}

absl::Status Mirror::status() const {
  const std::lock_guard lock(stream_->follower.mutex);
  return stream_->follower.ended;
}

absl::StatusOr<Mirror> RemoteScene::OpenMirror(const WatchOptions& options) const {
  if (options.resume_from != Position())
    return absl::InvalidArgumentError("a mirror starts empty, so it has nothing to resume from");
  ASSIGN_OR_RETURN(v1::WatchRequest request, RequestOf(name(), options));
  auto stream = std::make_unique<Mirror::Stream>(connection_->transport(), std::move(request));
  RETURN_IF_ERROR(stream->follower.Start());
  return Mirror(std::move(stream));
}

}  // namespace scenecast
