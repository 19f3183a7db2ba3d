#include "server/access/jwt_verifier.h"

#include <algorithm>

#include <jwt.h>
#include <nlohmann/json.hpp>

#include "server/access/grant_json.h"
#include "server/access/signing_keys.h"
#include "server/base/telemetry/log.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::access {
namespace {

using WallClock = std::chrono::system_clock;

constexpr size_t kMostVerifiedTokens = 16384;
// The provider's clock may be ahead of ours.
constexpr int64_t kSecondsOfClockSkew = 60;
// The year 2200, well within what a time point holds.
constexpr double kLatestExpiry = 7'258'118'400;

absl::Status RefuseJwt(const std::string& cause) {
  return wire::Error(v1::REASON_UNAUTHENTICATED, "the server does not accept this JWT: " + cause);
}

// Nothing unless one of the keys has signed them.
std::optional<nlohmann::json> SignedClaims(const std::string& token,
                                           const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    jwt_t* decoded = nullptr;
    if (jwt_decode(&decoded, token.c_str(), reinterpret_cast<const uint8_t*>(key.data()),
                   static_cast<int>(key.size())) != 0)
      continue;
    const std::unique_ptr<jwt_t, decltype(&jwt_free)> jwt(decoded, jwt_free);
    // The library would also take a public key as the secret of an HMAC, which anyone can make.
    const jwt_alg_t algorithm = jwt_get_alg(decoded);
    if (algorithm < JWT_ALG_RS256 || algorithm > JWT_ALG_ES512) continue;
    const std::unique_ptr<char, decltype(&std::free)> text(jwt_get_grants_json(decoded, nullptr),
                                                           std::free);
    nlohmann::json claims = nlohmann::json::parse(text != nullptr ? text.get() : "", nullptr,
                                                  /*allow_exceptions=*/false);
    if (claims.is_object()) return claims;
  }
  return std::nullopt;
}

absl::StatusOr<Grant> GrantOfClaims(const nlohmann::json& claims, const JwtOptions& options,
                                    const Limits& limits, WallClock::time_point now) {
  const auto claim = [&](const std::string& name) { return claims.value(name, nlohmann::json()); };
  if (claim("iss") != options.issuer) return RefuseJwt("its iss is not the server's --jwt-issuer");
  // Iterating over a single value gives that value.
  const nlohmann::json audiences = claim("aud");
  if (audiences.is_object() ||
      std::count(audiences.begin(), audiences.end(), options.audience) == 0)
    return RefuseJwt("its aud does not have the server's --jwt-audience");
  if (!claim("exp").is_number()) return RefuseJwt("it has no exp, so it would never expire");
  if (claims.contains("nbf") &&
      (!claim("nbf").is_number() || claim("nbf") > WallClock::to_time_t(now) + kSecondsOfClockSkew))
    return RefuseJwt("its nbf has not come yet");
  const nlohmann::json name = claim(options.name_claim);
  if (!name.is_string()) return RefuseJwt(fmt::format("it has no {}", options.name_claim));
  nlohmann::json rights = claims.value("scenecast", nlohmann::json(options.role));
  if (!claims.contains("scenecast") && options.role.empty())
    return RefuseJwt("it has no claim \"scenecast\", and the server has no --jwt-role");
  if (rights.is_string()) rights = {{"role", rights}};
  absl::StatusOr<Grant> grant = ReadGrant(name.get<std::string>(), rights, limits);
  if (!grant.ok())
    return RefuseJwt("in its claim \"scenecast\", " + std::string(grant.status().message()));
  grant->expires = WallClock::from_time_t(
      static_cast<time_t>(std::clamp(claim("exp").get<double>(), 0.0, kLatestExpiry)));
  return grant;
}

void LogKeyFailure(const absl::Status& status) {
  telemetry::Log(telemetry::Level::kError, "cannot read the keys for JWTs",
                 {{"error", std::string(status.message())}});
}

}  // namespace

absl::StatusOr<std::unique_ptr<JwtVerifier>> JwtVerifier::Start(const JwtOptions& options,
                                                                const Limits& limits) {
  RETURN_IF_ERROR(CheckKeySource(options.keys));
  auto verifier = std::make_unique<JwtVerifier>(options, limits);
  if (absl::Status read = verifier->Reload(); !read.ok()) {
    if (!absl::IsUnavailable(read)) return read;
    LogKeyFailure(read);
  }
  verifier->thread_ = std::jthread(std::bind_front(&JwtVerifier::KeepKeysFresh, verifier.get()));
  return verifier;
}

bool JwtVerifier::IsJwt(const std::string& token) { return std::ranges::count(token, '.') == 2; }

absl::StatusOr<std::shared_ptr<const Grant>> JwtVerifier::Verify(const std::string& token,
                                                                 WallClock::time_point now) {
  const std::string digest = wire::DigestOf(token);
  std::unique_lock lock(mutex_);
  const Keys keys = keys_;
  const auto known = verified_.find(digest);
  std::shared_ptr<const Grant> grant = known != verified_.end() ? known->second : nullptr;
  lock.unlock();
  if (keys == nullptr)
    return absl::UnavailableError("the server has yet to get the identity provider's keys");
  if (grant == nullptr) {
    const std::optional<nlohmann::json> claims = SignedClaims(token, *keys);
    lock.lock();
    suspect_ = suspect_ || !claims;
    if (!claims) return RefuseJwt("none of the server's keys has signed it, with RSA or ECDSA");
    ASSIGN_OR_RETURN(Grant read, GrantOfClaims(*claims, options_, limits_, now));
    grant = std::make_shared<const Grant>(std::move(read));
    if (verified_.size() == kMostVerifiedTokens) verified_.clear();
    if (keys == keys_) verified_[digest] = grant;
  }
  if (now >= grant->expires) return TokenExpired();
  return grant;
}

absl::Status JwtVerifier::Reload() {
  ASSIGN_OR_RETURN(const std::string text, FetchKeys(options_.keys));
  absl::StatusOr<std::vector<std::string>> keys = ParseKeys(text);
  if (!keys.ok()) return wire::InContext(options_.keys, keys.status());
  const std::lock_guard lock(mutex_);
  if (keys_ != nullptr && *keys_ == *keys) return absl::OkStatus();
  keys_ = std::make_shared<const std::vector<std::string>>(*std::move(keys));
  verified_.clear();
  return absl::OkStatus();
}

void JwtVerifier::KeepKeysFresh(const std::stop_token& stop) {
  // However many bad tokens come, the provider is asked no more often than the first of these.
  const std::chrono::seconds shortest(IsUrl(options_.keys) ? 5 : 1);
  const int turns_in_longest = IsUrl(options_.keys) ? 60 : 1;
  absl::Status last;
  std::unique_lock lock(mutex_);
  for (int turn = 1; !wake_.wait_for(lock, stop, shortest, [&] { return stop.stop_requested(); });
       ++turn) {
    if (!std::exchange(suspect_, false) && keys_ != nullptr && turn < turns_in_longest) continue;
    turn = 0;
    lock.unlock();
    const absl::Status read = Reload();
    if (std::exchange(last, read) != read && !read.ok()) LogKeyFailure(read);
    lock.lock();
  }
}

absl::Status TokenExpired() {
  return wire::Error(v1::REASON_UNAUTHENTICATED, "the access token has expired");
}

}  // namespace scenecast::access
