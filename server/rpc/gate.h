// Lets calls in by their tokens, and knows those that are open.
#pragma once

#include <condition_variable>
#include <list>

#include "server/access/token_file.h"
#include "server/rpc/caller.h"

namespace grpc {
class ServerContext;
}

namespace scenecast::rpc {

enum class Span {
  // It ends by itself, and a stopping server waits for it.
  kFinite,
  kOpenEnded,
};

// Thread-safe.
class Gate {
 public:
  // With no tokens, everyone is an admin.
  Gate(const Limits& limits, std::unique_ptr<access::TokenFile> tokens);

  // The call is open while the result is held, which must not be for longer than `context` lasts.
  absl::StatusOr<std::shared_ptr<const Caller>> Enter(grpc::ServerContext& context, Span span);

  // Reads the tokens again, and cancels the calls whose token now allows something else.
  void Sweep();
  // Refuses all later calls.
  void Close();
  void AwaitFiniteCalls(Seconds longest);

  uint64_t open_calls() const;
  uint64_t refused_tokens() const { return refused_tokens_; }

 private:
  struct Call {
    Caller caller;
    grpc::ServerContext* context;
    Span span;
    // Of its token.
    std::string digest;
    std::shared_ptr<void> place{};
  };

  const std::shared_ptr<const access::Grant> anyone_;
  const std::unique_ptr<access::TokenFile> tokens_;
  access::Quotas quotas_{SteadyNow};
  std::atomic<uint64_t> refused_tokens_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable left_;
  std::list<Call> calls_;
  bool closed_ = false;
};

}  // namespace scenecast::rpc
