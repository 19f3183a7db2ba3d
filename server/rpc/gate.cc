#include "server/rpc/gate.h"

#include <absl/strings/match.h>
#include <grpcpp/server_context.h>

#include "server/rpc/grpc_call.h"
#include "server/telemetry/log.h"
#include "wire/errors.h"
#include "wire/status_macros.h"

namespace scenecast::rpc {
namespace {

// Empty if there is none.
std::string TokenOf(const grpc::ServerContext& context) {
  const std::string value = HeaderOf(context, wire::kAuthorizationHeader);
  return absl::StartsWithIgnoreCase(value, std::string(wire::kBearer))
             ? value.substr(wire::kBearer.size())
             : "";
}

}  // namespace

Gate::Gate(const Limits& limits, std::unique_ptr<access::TokenFile> tokens)
    : anyone_(std::make_shared<const access::Grant>(access::Grant{.limits = limits})),
      tokens_(std::move(tokens)) {}

absl::StatusOr<std::shared_ptr<const Caller>> Gate::Enter(grpc::ServerContext& context, Span span) {
  const std::string token = tokens_ == nullptr ? "" : TokenOf(context);
  std::string digest = token.empty() ? "" : wire::DigestOf(token);
  Call call{{anyone_}, &context, span, std::move(digest)};
  // Under the lock, so that a token cannot be withdrawn between being found and being listed.
  const std::lock_guard lock(mutex_);
  if (closed_) return wire::Error(v1::REASON_SHUTTING_DOWN, "the server is shutting down");
  if (tokens_ != nullptr) call.caller.grant = tokens_->Find(call.digest);
  if (call.caller.grant == nullptr) {
    ++refused_tokens_;
    return wire::Error(
        v1::REASON_UNAUTHENTICATED,
        token.empty() ? "the server needs an access token; clients take it from $SCENECAST_TOKEN"
                      : "the server does not know this access token");
  }
  // With no tokens, a client is an address.
  const std::string peer = tokens_ == nullptr ? context.peer() : "";
  call.caller.call = {call.caller.grant->name + peer.substr(0, peer.rfind(':')), [&context] {
                        return context.IsCancelled()
                                   ? absl::CancelledError("the call was cancelled")
                                   : absl::OkStatus();
                      }};
  call.caller.quota = quotas_.Of(call.caller.call.client);
  RETURN_IF_ERROR(CheckLimit(anyone_->limits, &Limits::max_calls, calls_.size() + 1, "open calls"));
  ASSIGN_OR_RETURN(call.place, call.caller.quota->OpenCall(call.caller.grant->limits));
  const auto entry = calls_.insert(calls_.end(), std::move(call));
  return std::shared_ptr<const Caller>(&entry->caller, [this, entry](const Caller*) {
    const std::lock_guard lock(mutex_);
    calls_.erase(entry);
    left_.notify_all();
  });
}

void Gate::Sweep() {
  quotas_.Expire();
  const absl::StatusOr<bool> changed = tokens_ == nullptr ? false : tokens_->Reload();
  if (!changed.ok()) {
    telemetry::Log(telemetry::Level::kError, "keeping the earlier tokens",
                   {{"error", std::string(changed.status().message())}});
  }
  if (!changed.value_or(false)) return;
  const std::lock_guard lock(mutex_);
  for (const Call& call : calls_) {
    const auto grant = tokens_->Find(call.digest);
    if (grant == nullptr || !grant->AllowsSameAs(*call.caller.grant)) call.context->TryCancel();
  }
  telemetry::Log(telemetry::Level::kInfo, "reloaded the tokens");
}

void Gate::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
}

void Gate::AwaitFiniteCalls(Seconds longest) {
  std::unique_lock lock(mutex_);
  left_.wait_for(lock, longest,
                 [&] { return std::ranges::count(calls_, Span::kFinite, &Call::span) == 0; });
}

uint64_t Gate::open_calls() const {
  const std::lock_guard lock(mutex_);
  return calls_.size();
}

}  // namespace scenecast::rpc
