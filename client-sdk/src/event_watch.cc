// RemoteScene's watches of particles, contacts and input.

#include <scenecast/remote_scene.h>

#include "client-sdk/src/connection.h"
#include "client-sdk/src/duplex.h"
#include "conversions.h"

namespace scenecast {
namespace {

// Each batch is asked for, so at most one is ever held here.
template <typename Events, typename Request, typename Batch>
class PolledStream final : public EventWatch<Events>::Stream {
 public:
  PolledStream(const std::shared_ptr<Transport>& transport,
               typename Duplex<Request, Batch>::Method method, const std::string& scene)
      : transport_(transport),
        duplex_(transport, method, scene,
                {[this](Batch& batch) {
                   const std::lock_guard lock(mutex_);
                   answer_ = std::move(batch);
                   changed_.notify_one();
                 },
                 [this](const absl::Status& status) {
                   const std::lock_guard lock(mutex_);
                   ended_ = status;
                   changed_.notify_one();
                 }}) {
    duplex_.Start();
  }

  absl::Status Open(const Request& request) {
    ASSIGN_OR_RETURN(first_, Ask(request, {}));
    if (first_->events.empty()) first_.reset();
    return absl::OkStatus();
  }

  absl::StatusOr<Events> Next(Timeout timeout) override {
    if (first_) return *std::exchange(first_, std::nullopt);
    return Ask({}, timeout);
  }

 private:
  absl::StatusOr<Events> Ask(const Request& request, Timeout timeout) {
    if (!std::exchange(asked_, true)) duplex_.Send(request, transport_->DeadlineAfter());
    std::unique_lock lock(mutex_);
    if (!changed_.wait_until(lock, transport_->DeadlineAfter(timeout),
                             [&] { return answer_ || !ended_.ok(); }))
      return absl::DeadlineExceededError("no event came in time");
    if (!answer_) return ended_;
    asked_ = false;
    return Converted<Events>(*std::exchange(answer_, std::nullopt));
  }

  const std::shared_ptr<Transport> transport_{};
  bool asked_ = false;
  std::optional<Events> first_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Batch> answer_;
  absl::Status ended_;
  // Last, since its thread uses the rest.
  Duplex<Request, Batch> duplex_;
};

template <typename Events, typename Request, typename Batch, typename Filter>
absl::StatusOr<EventWatch<Events>> OpenEventWatch(
    const Connection& connection,
    std::unique_ptr<grpc::ClientAsyncReaderWriter<Request, Batch>> (Stub::*method)(
        grpc::ClientContext*, grpc::CompletionQueue*),
    const Filter& filter) {
  Request request;
  request.set_scene(connection.scene());
  Convert(filter, *request.mutable_filter());
  RETURN_IF_ERROR(CheckText(request));
  auto stream = std::make_unique<PolledStream<Events, Request, Batch>>(connection.transport(),
                                                                       method, connection.scene());
  RETURN_IF_ERROR(stream->Open(request));
  return EventWatch<Events>(std::move(stream));
}

}  // namespace

absl::StatusOr<ParticleWatch> RemoteScene::WatchParticles(const ParticleFilter& filter) const {
  return OpenEventWatch<ParticleEvents>(*connection_, &Stub::PrepareAsyncWatchParticles, filter);
}

absl::StatusOr<ContactWatch> RemoteScene::WatchContacts(const ContactFilter& filter) const {
  return OpenEventWatch<ContactEvents>(*connection_, &Stub::PrepareAsyncWatchContacts, filter);
}

absl::StatusOr<InputWatch> RemoteScene::WatchInput(const InputFilter& filter) const {
  return OpenEventWatch<InputEvents>(*connection_, &Stub::PrepareAsyncWatchInput, filter);
}

}  // namespace scenecast
