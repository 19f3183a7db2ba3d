#include "server/transport/web/web_call.h"

#include "scenecast/v1/web.pb.h"
#include "wire/status/errors.h"

namespace scenecast::transport {
namespace {

// A handler waits while this much is still to be sent.
constexpr size_t kWriteAheadBytes = 256 << 10;

// An empty message takes room too.
size_t QueuedSizeOf(const std::string& message) { return message.size() + 64; }

}  // namespace

std::optional<std::string> WebCall::Header(const char* name) const {
  const auto found = metadata_.find(name);
  return found == metadata_.end() ? std::nullopt : std::optional(found->second);
}

void WebCall::End(const absl::Status& status) const {
  v1::WebResponse response;
  *response.mutable_end() = status.ok() ? v1::Error() : wire::ToError(status);
  {
    const std::lock_guard lock(mutex_);
    if (ended_.exchange(true)) return;
    response_bytes_ += QueuedSizeOf(responses_.emplace_back(response.SerializeAsString()));
  }
  changed_.notify_all();
  wake_();
}

bool WebCall::Write(const Message& message, Next /*next*/) {
  v1::WebResponse response;
  message.SerializeToString(response.mutable_message());
  std::string bytes = response.SerializeAsString();
  {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return ended_ || response_bytes_ < kWriteAheadBytes; });
    if (ended_) return false;
    response_bytes_ += QueuedSizeOf(responses_.emplace_back(std::move(bytes)));
  }
  wake_();
  return true;
}

void WebCall::AddRequest(std::string bytes) {
  const std::lock_guard lock(mutex_);
  if (ended_ || requests_ended_) return;
  request_bytes_ += QueuedSizeOf(requests_.emplace_back(std::move(bytes)));
  changed_.notify_all();
}

void WebCall::EndRequests() {
  const std::lock_guard lock(mutex_);
  requests_ended_ = true;
  changed_.notify_all();
}

void WebCall::SendHeartbeat() {
  const std::lock_guard lock(mutex_);
  if (ended_ || !responses_.empty()) return;
  response_bytes_ += QueuedSizeOf(responses_.emplace_back());
  wake_();
}

bool WebCall::WantsMore(size_t partial_bytes) const {
  const std::lock_guard lock(mutex_);
  return ended_ || request_bytes_ + (reading_ ? 0 : partial_bytes) < kReadAheadBytes;
}

size_t WebCall::waiting_request_bytes() const {
  const std::lock_guard lock(mutex_);
  return request_bytes_;
}

std::optional<std::string> WebCall::TakeResponse() {
  const std::lock_guard lock(mutex_);
  if (responses_.empty()) return std::nullopt;
  std::string response = std::move(responses_.front());
  responses_.pop_front();
  response_bytes_ -= QueuedSizeOf(response);
  changed_.notify_all();
  return response;
}

bool WebCall::finished() const {
  const std::lock_guard lock(mutex_);
  return ended_ && responses_.empty();
}

std::optional<size_t> WebCall::Receive() {
  std::unique_lock lock(mutex_);
  if (!std::exchange(reading_, true)) wake_();
  changed_.wait(lock, [&] { return ended_ || requests_ended_ || !requests_.empty(); });
  if (ended_ || requests_.empty()) return std::nullopt;
  if (request_bytes_ >= kReadAheadBytes) wake_();
  request_ = std::move(requests_.front());
  requests_.pop_front();
  request_bytes_ -= QueuedSizeOf(request_);
  return request_.size();
}

bool WebCall::Parse(Message& message) {
  return message.ParseFromString(std::exchange(request_, {}));
}

}  // namespace scenecast::transport
