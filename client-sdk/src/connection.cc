#include "client-sdk/src/connection.h"

#include <thread>

#include "wire/errors.h"

namespace scenecast {

using std::chrono::milliseconds;

Connection::~Connection() {
  if (token_.empty()) return;
  v1::DisconnectRequest request;
  request.set_scene(scene_);
  request.set_token(token_);
  // If this fails, the token expires by itself.
  transport_->Call(&Stub::Disconnect, scene_, request, milliseconds(500)).IgnoreError();
}

absl::Status Connection::Stamp(v1::CommitRequest& request) {
  const std::lock_guard lock(mutex_);
  if (token_.empty()) {
    v1::ConnectRequest connect;
    connect.set_scene(scene_);
    connect.set_author(transport_->options().author);
    ASSIGN_OR_RETURN(const v1::ConnectResponse connected,
                     transport_->Call(&Stub::Connect, scene_, connect));
    token_ = connected.token();
    sequence_ = 0;
  }
  request.set_scene(scene_);
  request.set_token(token_);
  request.set_sequence(++sequence_);
  return absl::OkStatus();
}

void Connection::Forget(const std::string& token) {
  const std::lock_guard lock(mutex_);
  if (token_ == token) token_.clear();
}

absl::Status Connection::Deliver(v1::CommitRequest& request, Deadline deadline,
                                 const std::function<absl::Status()>& attempt) {
  const auto token_refused = [](const absl::Status& status) {
    return wire::ToError(status).reason() == v1::REASON_UNKNOWN_CONNECTION;
  };
  RETURN_IF_ERROR(Stamp(request));
  absl::Status status = attempt();
  if (status.ok()) return status;
  // A first attempt that is refused for its token was not applied, so it can have a new one.
  if (token_refused(status)) {
    Forget(request.token());
    RETURN_IF_ERROR(Stamp(request));
    status = attempt();
  }
  // From here on it may have been applied, so it must keep its token and its number.
  for (milliseconds pause(50); absl::IsUnavailable(status) && pause <= milliseconds(800);
       pause *= 2) {
    if (std::chrono::steady_clock::now() + pause > deadline) break;
    std::this_thread::sleep_for(pause);
    status = attempt();
    if (token_refused(status))
      return wire::InContext("the commit may or may not have been applied", status);
  }
  return status;
}

}  // namespace scenecast
