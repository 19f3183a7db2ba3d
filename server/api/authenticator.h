// Lets calls in by their tokens, and knows those that are open.
#pragma once

#include <condition_variable>
#include <list>

#include "server/access/jwt_verifier.h"
#include "server/access/link_tokens.h"
#include "server/access/token_file.h"
#include "server/api/caller.h"
#include "server/base/call/call.h"

namespace scenecast::api {

enum class Span {
  // It ends by itself, and a stopping server waits for it.
  kFinite,
  kOpenEnded,
};

// Whom a server lets in, besides links. With none of these, everyone is an admin.
struct Admission {
  std::unique_ptr<access::TokenFile> tokens;
  std::unique_ptr<access::JwtVerifier> jwts;
  // For a client certificate that `tokens` does not list. It takes that one's name.
  std::optional<access::Grant> any_certificate;
  // Whether a call comes from a server of the fleet, by its value of that header.
  std::function<bool(const std::string&)> is_peer;
};

// Thread-safe.
class Authenticator {
 public:
  Authenticator(const Limits& limits, Admission admission, absl::StatusOr<std::string> link_key);

  const access::LinkTokens& links() const { return links_; }

  // The call is open while the result is held, which must not be for longer than `call` lasts.
  absl::StatusOr<std::shared_ptr<const Caller>> Enter(const Call& call, Span span);

  // Reads the tokens again, and ends the calls whose token now allows something else, or has
  // expired.
  void Sweep();
  // Refuses all later calls.
  void Close();
  void AwaitFiniteCalls(Seconds longest);

  uint64_t open_calls() const;
  uint64_t refused_tokens() const { return refused_tokens_; }

 private:
  struct OpenCall {
    Caller caller;
    const Call* call;
    Span span;
    // Of its token. Empty if it has none.
    std::string digest;
    std::shared_ptr<void> place{};
    std::chrono::system_clock::time_point entered = std::chrono::system_clock::now();
  };

  using GrantRef = std::shared_ptr<const access::Grant>;

  bool takes_tokens() const { return admission_.tokens != nullptr || admission_.jwts != nullptr; }
  std::vector<std::string> CertificateNamesOf(const Call& call) const;
  // For a link or a JWT. Null for any other token.
  absl::StatusOr<GrantRef> SignedGrantOf(const std::string& token, const std::string& digest) const;
  absl::StatusOr<GrantRef> ListedGrantOf(const OpenCall& open) const;

  const std::shared_ptr<const access::Grant> anyone_;
  const Admission admission_;
  const access::LinkTokens links_;
  access::Quotas quotas_{SteadyNow};
  std::atomic<uint64_t> refused_tokens_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable left_;
  std::list<OpenCall> calls_;
  bool closed_ = false;
};

}  // namespace scenecast::api
