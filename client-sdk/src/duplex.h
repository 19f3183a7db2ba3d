// A bidirectional gRPC stream whose every wait has a deadline, which the synchronous API lacks, and
// which can go on in a new call when its connection breaks.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include <grpcpp/completion_queue.h>

#include "client-sdk/src/transport.h"
#include "wire/protocol/conventions.h"
#include "wire/status/errors.h"

namespace scenecast {

// Thread-safe. The handlers run on the stream's own thread.
template <typename Out, typename In>
class Duplex {
 public:
  using Call = grpc::ClientAsyncReaderWriter<Out, In>;
  using Method = std::unique_ptr<Call> (Stub::*)(grpc::ClientContext*, grpc::CompletionQueue*);
  using Message = std::shared_ptr<const Out>;

  struct Handlers {
    std::function<void(In&)> on_message;
    // Once, last.
    std::function<void(absl::Status)> on_end;
    // Optional. Before each new call, with why the last ended. It calls Reopen, or returns an
    // error.
    std::function<absl::Status(const absl::Status&)> on_resume{};
  };

  Duplex(std::shared_ptr<Transport> transport, Method method, std::string scene, Handlers handlers)
      : transport_(std::move(transport)),
        method_(method),
        scene_(std::move(scene)),
        handlers_(std::move(handlers)) {}
  Duplex(const Duplex&) = delete;

  ~Duplex() {
    Cancel();
    if (thread_.joinable()) thread_.join();
  }

  // Call it once, when the handlers are ready. `replica` is as in ViewOptions.
  void Start(uint32_t replica = 0) {
    replica_ = replica;
    thread_ = std::thread([this] { Run(); });
  }

  // False if the deadline passed while 64 messages were waiting. While there is no call it drops
  // the message, so the owner keeps what Reopen will need.
  bool Send(Message message, Deadline deadline) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_until(lock, deadline, [&] { return closed_ || outgoing_.size() < 64; }))
      return false;
    Queue(std::move(message));
    return true;
  }
  bool Send(Out message, Deadline deadline) {
    return Send(std::make_shared<const Out>(std::move(message)), deadline);
  }
  // For a handler, which must not wait for room.
  void Post(Out message) {
    const std::lock_guard lock(mutex_);
    Queue(std::make_shared<const Out>(std::move(message)));
  }

  // The first messages of the next call. Hold whatever lock keeps the owner's sends in order.
  void Reopen(std::deque<Message> messages) {
    const std::lock_guard lock(mutex_);
    outgoing_ = std::move(messages);
    closed_ = false;
    writing_ = true;
  }

  // For a handler: ends this call as if the server had, with `cause`.
  void Abandon(absl::Status cause) {
    abandoned_ = std::move(cause);
    context_->TryCancel();
  }

  void Cancel() {
    const std::lock_guard lock(mutex_);
    cancelled_ = true;
    if (context_ != nullptr) context_->TryCancel();
    changed_.notify_all();
  }

  // From when a call breaks until the next is answered.
  bool reconnecting() const { return reconnecting_; }

 private:
  // These three need `mutex_`.
  void Queue(Message message) {
    if (closed_) return;
    outgoing_.push_back(std::move(message));
    WriteNext();
  }

  void WriteNext() {
    if (writing_ || closed_ || outgoing_.empty()) return;
    writing_ = true;
    const Message message = std::move(outgoing_.front());
    outgoing_.pop_front();
    grpc::WriteOptions options;
    if (!outgoing_.empty()) options.set_buffer_hint();
    call_->Write(*message, options, &write_tag_);
    changed_.notify_all();
  }

  void CloseWrites() {
    closed_ = true;
    changed_.notify_all();
  }

  void Run() {
    Backoff backoff(transport_->options().reconnect_for);
    absl::Status status = RunCall(backoff);
    // A presence outlives its token by asking for another.
    while (handlers_.on_resume &&
           (absl::IsUnavailable(status) ||
            wire::ToError(status).reason() == v1::REASON_UNKNOWN_CONNECTION)) {
      reconnecting_ = true;
      const std::optional<Deadline> again = backoff.Next();
      if (again) transport_->Pause(*again, [&] { return cancelled_.load(); });
      if (!again || cancelled_) break;
      status = handlers_.on_resume(status);
      if (status.ok()) status = RunCall(backoff);
    }
    reconnecting_ = false;
    handlers_.on_end(status);
  }

  absl::Status RunCall(Backoff& backoff) {
    grpc::CompletionQueue queue;
    {
      const std::lock_guard lock(mutex_);
      context_ = transport_->NewContext(scene_, std::nullopt);
      if (replica_ != 0) context_->AddMetadata(wire::kReplicaHeader, std::to_string(replica_));
      if (cancelled_) context_->TryCancel();
      call_ = (transport_->stub().*method_)(context_.get(), &queue);
      call_->StartCall(&start_tag_);
    }
    In incoming;
    grpc::Status status;
    std::optional<Deadline> started;
    void* tag = nullptr;
    for (bool ok = false; queue.Next(&tag, &ok);) {
      if (tag == &read_tag_ && ok && abandoned_.ok()) {
        reconnecting_ = false;
        handlers_.on_message(incoming);
        if (abandoned_.ok()) backoff.Reset();
      }
      if (tag == &start_tag_ && ok) started = std::chrono::steady_clock::now();
      Advance(tag, ok, incoming, status);
      if (tag == &finish_tag_) queue.Shutdown();
    }
    // A call that had nothing to say may still have been sound.
    if (started && std::chrono::steady_clock::now() - *started > std::chrono::seconds(1))
      backoff.Reset();
    const std::lock_guard lock(mutex_);
    call_ = nullptr;
    const std::unique_ptr<grpc::ClientContext> context = std::move(context_);
    if (!abandoned_.ok()) return std::exchange(abandoned_, {});
    return status.ok() ? absl::UnavailableError("the server ended the stream")
                       : transport_->StatusOf(status, *context);
  }

  void Advance(const void* tag, bool ok, In& incoming, grpc::Status& status) {
    const std::lock_guard lock(mutex_);
    if (!ok) CloseWrites();
    if (tag == &start_tag_ || tag == &write_tag_) {
      writing_ = false;
      WriteNext();
    }
    if (tag != &start_tag_ && tag != &read_tag_) return;
    if (ok) {
      call_->Read(&incoming, &read_tag_);
    } else {
      call_->Finish(&status, &finish_tag_);
    }
  }

  const std::shared_ptr<Transport> transport_;
  const Method method_{};
  const std::string scene_;
  const Handlers handlers_{};
  uint32_t replica_ = 0;
  // Only their addresses matter.
  char start_tag_ = 0;
  char read_tag_ = 0;
  char write_tag_ = 0;
  char finish_tag_ = 0;
  // For the stream's thread.
  absl::Status abandoned_;
  std::atomic<bool> reconnecting_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::unique_ptr<grpc::ClientContext> context_;
  std::unique_ptr<Call> call_;
  std::deque<Message> outgoing_;
  // Starting a call counts as a write.
  bool writing_ = true;
  bool closed_ = false;
  std::atomic<bool> cancelled_ = false;
  std::thread thread_;
};

}  // namespace scenecast
