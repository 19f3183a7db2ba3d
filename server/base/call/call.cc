#include "server/base/call/call.h"

#include "wire/status/errors.h"

namespace scenecast {

absl::Status Call::CheckRequestSize(size_t bytes) const {
  if (bytes <= request_limit_) return absl::OkStatus();
  return wire::Error(
      v1::REASON_LIMIT_EXCEEDED,
      fmt::format("a request with this role may have at most {} bytes", request_limit_.load()));
}

absl::Status Call::Count(size_t bytes) {
  // Those below this are bounded well enough by the number of calls.
  constexpr size_t kLargeBytes = 64 << 10;
  held_bytes_ = (std::exchange(keeps_last_, false) ? held_bytes_ : 0) + bytes;
  if (!loan_ && (budget_ == nullptr || held_bytes_ < kLargeBytes)) return absl::OkStatus();
  if (!loan_) loan_.emplace(*budget_, Ender());
  // Once for the message, and once for what is made of it.
  return loan_->Resize(2 * held_bytes_);
}

bool Call::Read(Message& message) {
  const std::optional<size_t> bytes = refusal_.ok() ? Receive() : std::nullopt;
  if (!bytes) return false;
  has_had_request_ = true;
  refusal_ = CheckRequestSize(*bytes);
  if (refusal_.ok()) refusal_ = Count(*bytes);
  if (refusal_.ok() && !Parse(message)) {
    refusal_ = wire::Error(v1::REASON_INVALID_VALUE,
                           fmt::format("a request does not parse as a {}: it is cut short, nested "
                                       "too deeply, of another type, or has text that is not UTF-8",
                                       message.GetTypeName()));
  }
  return refusal_.ok();
}

absl::Status Call::Reply(const Message& response) {
  Write(response, Next::kNothing);
  return absl::OkStatus();
}

}  // namespace scenecast
