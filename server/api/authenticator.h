// Lets calls in by their tokens, and knows those that are open.
#pragma once

#include <condition_variable>
#include <list>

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

// Thread-safe.
class Authenticator {
 public:
  // With no tokens, everyone is an admin.
  Authenticator(const Limits& limits, std::unique_ptr<access::TokenFile> tokens,
                absl::StatusOr<std::string> link_key);

  const access::LinkTokens& links() const { return links_; }

  // The call is open while the result is held, which must not be for longer than `call` lasts.
  absl::StatusOr<std::shared_ptr<const Caller>> Enter(const Call& call, Span span);

  // Reads the tokens again, and ends the calls whose token now allows something else, or whose link
  // has expired.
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
    // Of its token.
    std::string digest;
    std::shared_ptr<void> place{};
    std::chrono::system_clock::time_point entered = std::chrono::system_clock::now();
  };

  absl::StatusOr<std::shared_ptr<const access::Grant>> GrantOf(const std::string& token,
                                                               const std::string& digest) const;

  const std::shared_ptr<const access::Grant> anyone_;
  const std::unique_ptr<access::TokenFile> tokens_;
  const access::LinkTokens links_;
  access::Quotas quotas_{SteadyNow};
  std::atomic<uint64_t> refused_tokens_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable left_;
  std::list<OpenCall> calls_;
  bool closed_ = false;
};

}  // namespace scenecast::api
