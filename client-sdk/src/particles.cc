// RemoteScene's counts and watches of particles.

#include <scenecast/remote_scene.h>

#include "client-sdk/src/connection.h"
#include "client-sdk/src/duplex.h"
#include "conversions.h"

namespace scenecast {

// Each batch is asked for, so at most one is ever held here.
class ParticleWatch::Stream {
 public:
  Stream(const std::shared_ptr<Transport>& transport, const std::string& scene)
      : transport_(transport),
        duplex_(transport, &Stub::PrepareAsyncWatchParticles, scene,
                {[this](v1::ParticleEvents& events) {
                   const std::lock_guard lock(mutex_);
                   answer_ = std::move(events);
                   changed_.notify_one();
                 },
                 [this](const absl::Status& status) {
                   const std::lock_guard lock(mutex_);
                   ended_ = status;
                   changed_.notify_one();
                 }}) {
    duplex_.Start();
  }

  absl::StatusOr<ParticleEvents> Ask(const v1::WatchParticlesRequest& request, Timeout timeout) {
    const Deadline deadline = transport_->DeadlineAfter(timeout);
    if (!std::exchange(asked_, true)) duplex_.Send(request, deadline);
    std::unique_lock lock(mutex_);
    if (!changed_.wait_until(lock, deadline, [&] { return answer_ || !ended_.ok(); })) {
      return absl::DeadlineExceededError("no particle was born or died in time");
    }
    if (!answer_) return ended_;
    asked_ = false;
    return Converted<ParticleEvents>(*std::exchange(answer_, std::nullopt));
  }

 private:
  const std::shared_ptr<Transport> transport_;
  bool asked_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<v1::ParticleEvents> answer_;
  absl::Status ended_;
  // Last, since its thread uses the rest.
  Duplex<v1::WatchParticlesRequest, v1::ParticleEvents> duplex_;
};

ParticleWatch::ParticleWatch(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}
ParticleWatch::ParticleWatch(ParticleWatch&& other) noexcept = default;
ParticleWatch& ParticleWatch::operator=(ParticleWatch&& other) noexcept = default;
ParticleWatch::~ParticleWatch() = default;

absl::StatusOr<ParticleEvents> ParticleWatch::Next(Timeout timeout) {
  return stream_->Ask({}, timeout);
}

absl::StatusOr<ParticleWatch> RemoteScene::WatchParticles(const ParticleFilter& filter) const {
  v1::WatchParticlesRequest request;
  request.set_scene(name());
  Convert(filter, *request.mutable_filter());
  RETURN_IF_ERROR(CheckText(request));
  auto stream = std::make_unique<ParticleWatch::Stream>(connection_->transport(), name());
  RETURN_IF_ERROR(stream->Ask(request, {}).status());
  return ParticleWatch(std::move(stream));
}

absl::StatusOr<ParticleCounts> RemoteScene::CountParticles() const {
  v1::CountParticlesRequest request;
  request.set_scene(name());
  ASSIGN_OR_RETURN(const v1::ParticleCounts counts,
                   connection_->transport()->Call(&Stub::CountParticles, name(), request));
  return Converted<ParticleCounts>(counts);
}

}  // namespace scenecast
