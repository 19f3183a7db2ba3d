#include "server/access/quotas.h"

#include <cmath>

#include "wire/status/status_macros.h"

namespace scenecast::access {
namespace {

constexpr int kHour = 3600;

}  // namespace

absl::StatusOr<std::shared_ptr<void>> Quota::OpenCall(const Limits& limits) {
  return Hold(calls_, limits, &Limits::max_client_calls, "open calls of this client");
}

absl::StatusOr<std::shared_ptr<void>> Quota::OpenView(const Limits& limits) {
  return Hold(views_, limits, &Limits::max_client_views, "open views of this client");
}

absl::StatusOr<std::shared_ptr<void>> Quota::Hold(uint64_t& count, const Limits& limits,
                                                  LimitField limit, const char* what) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(CheckLimit(limits, limit, count + 1, what));
  ++count;
  return std::shared_ptr<void>(nullptr, [self = shared_from_this(), &count](void*) {
    const std::lock_guard lock(self->mutex_);
    --count;
  });
}

absl::Status Quota::Commit(const Limits& limits) {
  return Pour(commits_, 1, 1, limits, &Limits::max_client_commit_rate, "commits in a second");
}

absl::Status Quota::Upload(const Limits& limits, uint64_t bytes) {
  return Pour(uploads_, bytes, kHour, limits, &Limits::max_client_upload_bytes,
              "bytes of uploads in an hour");
}

absl::Status Quota::Pour(Bucket& bucket, uint64_t amount, double period, const Limits& limits,
                         LimitField limit, const char* what) {
  const std::lock_guard lock(mutex_);
  const Instant now = now_();
  const double drained =
      Seconds(now - bucket.filled).count() / period * static_cast<double>(limits.*limit);
  const double level = std::max(0.0, bucket.level - drained) + static_cast<double>(amount);
  RETURN_IF_ERROR(
      CheckLimit(limits, limit, static_cast<uint64_t>(std::min(std::ceil(level), 1e19)), what));
  bucket = {level, now};
  return absl::OkStatus();
}

// After an idle hour, a client's buckets are empty anyway.
Quotas::Quotas(const TimeSource& now) : now_(now), clients_(kHour, now) {}

std::shared_ptr<Quota> Quotas::Of(const std::string& client) {
  const std::lock_guard lock(mutex_);
  if (!clients_.Has(client)) clients_.Add(client, std::make_shared<Quota>(now_));
  return clients_.Find(client);
}

void Quotas::Expire() {
  const std::lock_guard lock(mutex_);
  clients_.Expire();
}

}  // namespace scenecast::access
