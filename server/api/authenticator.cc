#include "server/api/authenticator.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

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

Authenticator::Authenticator(const Limits& limits, Admission admission,
                             absl::StatusOr<std::string> link_key)
    : anyone_(std::make_shared<const access::Grant>(access::Grant{.limits = limits})),
      admission_(std::move(admission)),
      links_(std::move(link_key), limits) {}

std::vector<std::string> Authenticator::CertificateNamesOf(const Call& call) const {
  const std::optional<std::string> secret = call.Header(wire::kFleetHeader);
  if (!secret || !admission_.is_peer || !admission_.is_peer(*secret))
    return call.certificate_names();
  // The forwarding server's own certificate must not stand in for its client's.
  return absl::StrSplit(call.Header(wire::kCertificateHeader).value_or(""), '\n',
                        absl::SkipEmpty());
}

absl::StatusOr<Authenticator::GrantRef> Authenticator::SignedGrantOf(
    const std::string& token, const std::string& digest) const {
  const bool link = access::LinkTokens::IsLink(token);
  if ((!link && (admission_.jwts == nullptr || !access::JwtVerifier::IsJwt(token))) ||
      (admission_.tokens != nullptr && admission_.tokens->Find(digest) != nullptr))
    return nullptr;
  const auto now = std::chrono::system_clock::now();
  // A link is checked with no tokens too, since any site may frame a link's page.
  return link ? links_.Verify(token, now) : admission_.jwts->Verify(token, now);
}

absl::StatusOr<Authenticator::GrantRef> Authenticator::ListedGrantOf(const OpenCall& open) const {
  const access::TokenFile* tokens = admission_.tokens.get();
  if (takes_tokens() && !open.digest.empty()) {
    if (GrantRef grant = tokens != nullptr ? tokens->Find(open.digest) : nullptr) return grant;
    return wire::Error(v1::REASON_UNAUTHENTICATED, "the server does not know this access token");
  }
  const std::vector<std::string>& names = open.caller.certificate_names;
  if (GrantRef grant = tokens != nullptr ? tokens->FindCertificate(names) : nullptr) return grant;
  if (admission_.any_certificate) {
    auto grant = std::make_shared<access::Grant>(*admission_.any_certificate);
    if (!names.empty()) grant->name = wire::Shortened(names.front(), 250);
    return grant;
  }
  if (!takes_tokens()) return anyone_;
  return wire::Error(v1::REASON_UNAUTHENTICATED,
                     "the server needs an access token; clients take it from $SCENECAST_TOKEN" +
                         (names.empty() ? ""
                                        : ", and no entry of its token file has the certificate " +
                                              wire::Quoted(names[0])));
}

absl::StatusOr<std::shared_ptr<const Caller>> Authenticator::Enter(const Call& call, Span span) {
  const std::string token = TokenOf(call);
  OpenCall open{{anyone_}, &call, span, token.empty() ? "" : wire::DigestOf(token)};
  open.caller.certificate_names = CertificateNamesOf(call);
  absl::StatusOr<GrantRef> grant = SignedGrantOf(token, open.digest);
  // Under the lock, so that a token cannot be withdrawn between being found and being listed.
  const std::lock_guard lock(mutex_);
  if (closed_) return wire::Error(v1::REASON_SHUTTING_DOWN, "the server is shutting down");
  if (grant.ok() && *grant == nullptr) grant = ListedGrantOf(open);
  refused_tokens_ += grant.ok() ? 0 : 1;
  ASSIGN_OR_RETURN(open.caller.grant, grant);
  // With no tokens, a client is an address.
  const std::string peer = takes_tokens() ? "" : call.peer();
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
  const absl::StatusOr<bool> changed =
      admission_.tokens == nullptr ? false : admission_.tokens->Reload();
  if (!changed.ok()) {
    telemetry::Log(telemetry::Level::kError, "keeping the earlier tokens",
                   {{"error", std::string(changed.status().message())}});
  }
  const auto now = std::chrono::system_clock::now();
  const std::lock_guard lock(mutex_);
  for (const OpenCall& open : calls_) {
    const access::Grant& held = *open.caller.grant;
    if (now >= held.expires)
      open.call->End(held.link.empty() ? access::TokenExpired() : access::LinkExpired());
    if (!held.link.empty() && !open.call->has_had_request() &&
        now - open.entered > kLinkRequestTime)
      open.call->End(absl::DeadlineExceededError("the call has sent no request"));
    // Those that expire are signed, and not listed.
    if (!changed.value_or(false) || held.expires != anyone_->expires) continue;
    const absl::StatusOr<GrantRef> grant = ListedGrantOf(open);
    if (!grant.ok() || !(*grant)->AllowsSameAs(held))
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
