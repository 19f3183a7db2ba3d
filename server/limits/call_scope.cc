#include "server/limits/call_scope.h"

#include <utility>

namespace scenecast {
namespace {

constexpr auto kBetweenChecks = std::chrono::milliseconds(20);

thread_local CallScope* innermost_scope = nullptr;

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
  if (const Instant now = SteadyNow(); scope->cancelled_.ok() && now >= scope->next_check_) {
    scope->next_check_ = now + kBetweenChecks;
    scope->cancelled_ = scope->call_.cancelled();
  }
  return scope->cancelled_;
}

}  // namespace scenecast
