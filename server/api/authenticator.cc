#include "server/api/authenticator.h"

#include <absl/strings/match.h>

#include "server/base/telemetry/log.h"
#include "wire/protocol/conventions.h"
#include "wire/status/errors.h"
#include "wire/status/status_macros.h"

namespace scenecast::api {
namespace {

// Whether a link is revoked is known only once its call has a request.
constexpr std::chrono::seconds kLinkRequestTime(10);

// Empty if there is none.
std::string TokenOf(const Call& call) {
  const std::string value = call.Header(wire::kAuthorizationHeader).value_or("");
  return absl::StartsWithIgnoreCase(value, std::string(wire::kBearer))
             ? value.substr(wire::kBearer.size())
             : "";
}

}  // namespace

Authenticator::Authenticator(const Limits& limits, std::unique_ptr<access::TokenFile> tokens,
                             absl::StatusOr<std::string> link_key)
    : anyone_(std::make_shared<const access::Grant>(access::Grant{.limits = limits})),
      tokens_(std::move(tokens)),
      links_(std::move(link_key), limits) {}

absl::StatusOr<std::shared_ptr<const access::Grant>> Authenticator::GrantOf(
    const std::string& token, const std::string& digest) const {
  if (auto grant = tokens_ != nullptr ? tokens_->Find(digest) : nullptr) return grant;
  // With no tokens too, since any site may frame a link's page.
  if (access::LinkTokens::IsLink(token))
    return links_.Verify(token, std::chrono::system_clock::now());
  if (tokens_ == nullptr) return anyone_;
  return wire::Error(v1::REASON_UNAUTHENTICATED,
                     token.empty()
                         ? "the server needs an access token; clients take it from $SCENECAST_TOKEN"
                         : "the server does not know this access token");
}

absl::StatusOr<std::shared_ptr<const Caller>> Authenticator::Enter(const Call& call, Span span) {
  const std::string token = TokenOf(call);
  std::string digest = token.empty() ? "" : wire::DigestOf(token);
  OpenCall open{{anyone_}, &call, span, std::move(digest)};
  // Under the lock, so that a token cannot be withdrawn between being found and being listed.
  const std::lock_guard lock(mutex_);
  if (closed_) return wire::Error(v1::REASON_SHUTTING_DOWN, "the server is shutting down");
  const auto grant = GrantOf(token, open.digest);
  refused_tokens_ += grant.ok() ? 0 : 1;
  ASSIGN_OR_RETURN(open.caller.grant, grant);
  // With no tokens, a client is an address.
  const std::string peer = tokens_ == nullptr ? call.peer() : "";
  open.caller.call = {open.caller.grant->name + peer, [&call] {
                        return call.cancelled() ? absl::CancelledError("the call was cancelled")
                                                : absl::OkStatus();
                      }};
  open.caller.quota = quotas_.Of(open.caller.call.client);
  RETURN_IF_ERROR(CheckLimit(anyone_->limits, &Limits::max_calls, calls_.size() + 1, "open calls"));
  ASSIGN_OR_RETURN(open.place, open.caller.quota->OpenCall(open.caller.grant->limits));
  const auto entry = calls_.insert(calls_.end(), std::move(open));
  return std::shared_ptr<const Caller>(&entry->caller, [this, entry](const Caller*) {
    const std::lock_guard lock(mutex_);
    calls_.erase(entry);
    left_.notify_all();
  });
}

void Authenticator::Sweep() {
  quotas_.Expire();
  const absl::StatusOr<bool> changed = tokens_ == nullptr ? false : tokens_->Reload();
  if (!changed.ok()) {
    telemetry::Log(telemetry::Level::kError, "keeping the earlier tokens",
                   {{"error", std::string(changed.status().message())}});
  }
  const auto now = std::chrono::system_clock::now();
  const std::lock_guard lock(mutex_);
  for (const OpenCall& open : calls_) {
    if (now >= open.caller.grant->expires) open.call->End(access::LinkExpired());
    if (!open.caller.grant->link.empty() && !open.call->has_had_request() &&
        now - open.entered > kLinkRequestTime)
      open.call->End(absl::DeadlineExceededError("the call has sent no request"));
    if (!changed.value_or(false) || !open.caller.grant->link.empty()) continue;
    const auto grant = tokens_->Find(open.digest);
    if (grant == nullptr || !grant->AllowsSameAs(*open.caller.grant))
      open.call->End(absl::CancelledError("the access token has changed"));
  }
  if (changed.value_or(false)) telemetry::Log(telemetry::Level::kInfo, "reloaded the tokens");
}

void Authenticator::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
}

void Authenticator::AwaitFiniteCalls(Seconds longest) {
  std::unique_lock lock(mutex_);
  left_.wait_for(lock, longest,
                 [&] { return std::ranges::count(calls_, Span::kFinite, &OpenCall::span) == 0; });
}

uint64_t Authenticator::open_calls() const {
  const std::lock_guard lock(mutex_);
  return calls_.size();
}

}  // namespace scenecast::api
