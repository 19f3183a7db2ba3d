#include <scenecast/presence.h>

#include "client-sdk/src/connection.h"
#include "client-sdk/src/duplex.h"
#include "conversions.h"

namespace scenecast {

class Presence::Stream {
 public:
  explicit Stream(const std::shared_ptr<Connection>& connection)
      : connection_(connection),
        duplex_(connection->transport(), &Stub::PrepareAsyncAttend, connection->scene(),
                {[this](v1::Roster& roster) { Receive(roster); },
                 [this](const absl::Status& status) { End(status); },
                 [this](const absl::Status& cause) {
                   if (!absl::IsUnavailable(cause)) connection_->Forget(request_.token());
                   // This thread must stay free to be stopped, so it asks once and briefly.
                   return Attend(/*patient=*/false);
                 }}) {}
  Stream(const Stream&) = delete;

  ~Stream() {
    std::unique_lock lock(mutex_);
    leaving_ = true;
    if (version_ == 0 || duplex_.reconnecting()) return;
    v1::AttendRequest request;
    request.set_leave(true);
    duplex_.Post(std::move(request));
    changed_.wait_for(lock, std::chrono::milliseconds(500), [&] { return !ended_.ok(); });
  }

  absl::Status Open(const std::optional<FreeCamera>& camera) {
    if (camera) Convert(*camera, *request_.mutable_camera());
    RETURN_IF_ERROR(Attend(/*patient=*/true));
    duplex_.Start();
    RETURN_IF_ERROR(Next({}).status());
    const std::lock_guard lock(mutex_);
    returned_ = 0;
    return absl::OkStatus();
  }

  uint64_t client() const { return connection_->client(); }

  void SetCamera(const FreeCamera& camera) {
    const std::lock_guard lock(mutex_);
    *request_.mutable_camera() = Converted<v1::FreeCamera>(camera);
    // If the link is that far behind, a later camera will serve.
    duplex_.Send(request_, {});
  }

  void SetAwareness(const Awareness& awareness) {
    const std::lock_guard lock(mutex_);
    *request_.mutable_awareness() = Converted<v1::Awareness>(awareness);
    duplex_.Send(request_, {});
  }

  Roster roster() const {
    const std::lock_guard lock(mutex_);
    return Converted<Roster>(roster_);
  }

  absl::StatusOr<Roster> Next(Timeout timeout) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, connection_->transport()->DeadlineAfter(timeout),
                        [&] { return version_ > returned_ || !ended_.ok(); });
    if (std::exchange(returned_, version_) != version_) return Converted<Roster>(roster_);
    return ended_.ok() ? absl::DeadlineExceededError("the roster did not change in time") : ended_;
  }

 private:
  absl::Status Attend(bool patient) {
    ASSIGN_OR_RETURN(const std::string token, connection_->Token(patient));
    const std::lock_guard lock(mutex_);
    if (leaving_) return absl::CancelledError("it has left");
    request_.set_scene(connection_->scene());
    request_.set_token(token);
    duplex_.Reopen({std::make_shared<const v1::AttendRequest>(request_)});
    return absl::OkStatus();
  }

  void Receive(v1::Roster& roster) {
    const std::lock_guard lock(mutex_);
    roster_.Swap(&roster);
    ++version_;
    changed_.notify_all();
  }

  void End(const absl::Status& status) {
    const std::lock_guard lock(mutex_);
    ended_ = status;
    changed_.notify_all();
  }

  const std::shared_ptr<Connection> connection_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  v1::AttendRequest request_;
  v1::Roster roster_;
  uint64_t version_ = 0;
  uint64_t returned_ = 0;
  bool leaving_ = false;
  absl::Status ended_;
  // Last, since its thread uses the rest.
  Duplex<v1::AttendRequest, v1::Roster> duplex_;
};

Presence::Presence(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}
Presence::Presence(Presence&& other) noexcept = default;
Presence& Presence::operator=(Presence&& other) noexcept = default;
Presence::~Presence() = default;

uint64_t Presence::client() const { return stream_->client(); }
void Presence::SetCamera(const FreeCamera& camera) { stream_->SetCamera(camera); }
void Presence::SetAwareness(const Awareness& awareness) { stream_->SetAwareness(awareness); }
Roster Presence::roster() const { return stream_->roster(); }
absl::StatusOr<Roster> Presence::Next(Timeout timeout) { return stream_->Next(timeout); }

absl::StatusOr<Presence> RemoteScene::Join(const std::optional<FreeCamera>& camera) const {
  auto stream = std::make_unique<Presence::Stream>(connection_);
  RETURN_IF_ERROR(stream->Open(camera));
  return Presence(std::move(stream));
}

absl::StatusOr<Roster> RemoteScene::GetRoster() const {
  v1::GetRosterRequest request;
  request.set_scene(name());
  ASSIGN_OR_RETURN(const v1::Roster roster,
                   connection_->transport()->Call(&Stub::GetRoster, name(), request));
  return Converted<Roster>(roster);
}

}  // namespace scenecast
