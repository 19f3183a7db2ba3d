#include "server/base/call/call_scope.h"

#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "server/base/time/thread_time.h"

namespace scenecast {
namespace {

constexpr auto kBetweenChecks = std::chrono::milliseconds(20);

thread_local CallScope* innermost_scope = nullptr;

// Charges a client for processor time, and returns when it has paid for all that it has used.
Instant Charge(const std::string& client, Seconds used) {
  static const double kProcessorsOfAClient = std::max(1U, std::thread::hardware_concurrency() / 2);
  static std::mutex mutex;
  static std::map<std::string, Instant> paid_at;
  const Instant now = SteadyNow();
  const std::lock_guard lock(mutex);
  std::erase_if(paid_at,
                [&](const auto& entry) { return entry.second < now - std::chrono::seconds(1); });
  Instant& paid = paid_at[client];
  return paid = After(std::max(paid, now - std::chrono::round<Instant::duration>(used)),
                      used.count() / kProcessorsOfAClient);
}

}  // namespace

CallScope::CallScope(const CallInfo& call)
    : call_(call),
      outer_(std::exchange(innermost_scope, this)),
      next_check_(SteadyNow() + kBetweenChecks) {}

CallScope::~CallScope() { innermost_scope = outer_; }

const CallInfo& NoCall() {
  static const CallInfo kNone;
  return kNone;
}

const CallInfo& CurrentCall() {
  return innermost_scope != nullptr ? innermost_scope->call_ : NoCall();
}

absl::Status CheckCancelled() {
  CallScope* scope = innermost_scope;
  if (scope == nullptr || !scope->call_.cancelled) return absl::OkStatus();
  if (!scope->cancelled_.ok() || SteadyNow() < scope->next_check_) return scope->cancelled_;

  const Seconds total = ThreadTime();
  // A stream's scope may have done many brief things since its last check.
  const Seconds used = std::min<Seconds>(total - scope->used_.value_or(total), 10 * kBetweenChecks);
  // A thread that only waits seldom has this much to pay for.
  const bool pays = !scope->call_.client.empty() && used >= std::chrono::milliseconds(2);
  if (pays || !scope->used_) scope->used_ = total;
  const Instant turn = pays ? Charge(scope->call_.client, used) : Instant();
  while ((scope->cancelled_ = scope->call_.cancelled()).ok() && SteadyNow() < turn)
    std::this_thread::sleep_until(std::min<Instant>(turn, SteadyNow() + 5 * kBetweenChecks));
  scope->next_check_ = SteadyNow() + kBetweenChecks;
  return scope->cancelled_;
}

}  // namespace scenecast
