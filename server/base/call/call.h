// One call from a client, whichever transport carries it.
#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <vector>

#include <absl/status/statusor.h>
#include <google/protobuf/message.h>

#include "server/base/call/pipe.h"
#include "server/base/limits/memory_budget.h"

namespace scenecast {

// How the two sides of a call take turns.
enum class StreamShape {
  // One request.
  kSingle,
  // All the requests, and then the answer.
  kUpload,
  // An answer to each request.
  kLockstep,
  // An answer to the first, and then freely.
  kOpening,
  kFree,
};

// A transport implements the virtual functions. One thread may read while another writes, and any
// may call the const functions.
class Call {
 public:
  using Message = google::protobuf::Message;

  virtual ~Call() = default;

  virtual std::optional<std::string> Header(const char* name) const = 0;
  // The client's address, without its port.
  virtual std::string peer() const = 0;
  // Those of the client's verified certificate, its common name first. Empty if it has none.
  virtual std::vector<std::string> certificate_names() const = 0;
  virtual std::chrono::system_clock::time_point deadline() const = 0;
  virtual bool cancelled() const = 0;
  // Ends it with that status, even while its handler waits to read or write. It does not wait.
  virtual void End(const absl::Status& status) const = 0;

  enum class Next {
    kUnknown,
    // Another answer follows at once, so this one may wait to go out with it.
    kAtOnce,
    kNothing,
  };
  // Blocks while the transport is full. False if the client has gone.
  virtual bool Write(const Message& message, Next next) = 0;

  // From here on, a large request counts against `budget` until the next is read.
  void CountRequestsIn(MemoryBudget& budget) { budget_ = &budget; }
  // From here on, a larger request is refused.
  void LimitRequestsTo(size_t bytes) { request_limit_ = bytes; }
  // For a transport that can refuse one before all of it has come.
  absl::Status CheckRequestSize(size_t bytes) const;
  bool has_had_request() const { return has_had_request_; }
  // The last request is kept, so it goes on counting together with the next.
  void KeepLastRequest() { keeps_last_ = true; }
  // What counts now goes on counting until the result goes, whatever is read next.
  absl::StatusOr<MemoryBudget::Lease> TakeRequestMemory() {
    return loan_ ? loan_->Keep() : MemoryBudget::Lease();
  }
  // False at the end of the requests, and for one that is refused.
  bool Read(Message& message);
  // Why a request was refused, or OK.
  const absl::Status& refusal() const { return refusal_; }
  // Once the handler has returned, and while the transport can still end the call.
  void StopCounting() { loan_.reset(); }

  bool Write(const Message& message) { return Write(message, Next::kUnknown); }
  // The one answer of a call that has one.
  absl::Status Reply(const Message& response);
  template <typename Response>
  absl::Status Reply(const absl::StatusOr<Response>& response) {
    return response.ok() ? Reply(*response) : response.status();
  }

  auto Sender() {
    return [this](const Message& message) { return Write(message); };
  }
  auto Ender() const {
    return [this](const absl::Status& status) { End(status); };
  }
  template <typename In, typename Out>
  Pipe<In, Out> AsPipe() {
    return {[this](In& message) { return Read(message); },
            [this](const Out& message, bool more) {
              return Write(message, more ? Next::kAtOnce : Next::kUnknown);
            },
            [this] { End(absl::CancelledError()); }};
  }

 protected:
  // Waits for the next request, and gives its size in bytes. Nothing at the end.
  virtual std::optional<size_t> Receive() = 0;
  // Takes that request.
  virtual bool Parse(Message& message) = 0;

 private:
  absl::Status Count(size_t bytes);

  MemoryBudget* budget_ = nullptr;
  std::atomic<size_t> request_limit_ = SIZE_MAX;
  std::atomic<bool> has_had_request_ = false;
  bool keeps_last_ = false;
  size_t held_bytes_ = 0;
  std::optional<MemoryBudget::Loan> loan_;
  absl::Status refusal_;
};

}  // namespace scenecast
