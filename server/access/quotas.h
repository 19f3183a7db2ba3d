// What each client has used of its share.
#pragma once

#include <memory>
#include <mutex>

#include <absl/status/statusor.h>

#include "server/base/concurrency/expiring_table.h"
#include "server/base/limits/limits.h"

namespace scenecast::access {

// Thread-safe. Each call gives LIMIT_EXCEEDED past the quota, and then counts nothing.
class Quota : public std::enable_shared_from_this<Quota> {
 public:
  explicit Quota(TimeSource now) : now_(std::move(now)) {}

  // These two count while the result is held.
  absl::StatusOr<std::shared_ptr<void>> OpenCall(const Limits& limits);
  absl::StatusOr<std::shared_ptr<void>> OpenView(const Limits& limits);
  absl::Status Commit(const Limits& limits);
  absl::Status Upload(const Limits& limits, uint64_t bytes);

 private:
  // It holds the whole quota, and drains by that much in each period.
  struct Bucket {
    double level = 0;
    Instant filled;
  };

  absl::StatusOr<std::shared_ptr<void>> Hold(uint64_t& count, const Limits& limits,
                                             LimitField limit, const char* what);
  absl::Status Pour(Bucket& bucket, uint64_t amount, double period, const Limits& limits,
                    LimitField limit, const char* what);

  const TimeSource now_;
  std::mutex mutex_;
  uint64_t calls_ = 0;
  uint64_t views_ = 0;
  Bucket commits_;
  Bucket uploads_;
};

// Thread-safe.
class Quotas {
 public:
  explicit Quotas(const TimeSource& now);

  std::shared_ptr<Quota> Of(const std::string& client);
  void Expire();

 private:
  const TimeSource now_;
  std::mutex mutex_;
  ExpiringTable<Quota> clients_;
};

}  // namespace scenecast::access
