// A bidirectional gRPC stream whose every wait has a deadline, which the synchronous API lacks.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include <grpcpp/completion_queue.h>

#include "client-sdk/src/transport.h"

namespace scenecast {

// Thread-safe. The handlers run on the stream's own thread, and `on_end` runs once, last.
template <typename Out, typename In>
class Duplex {
 public:
  using Call = grpc::ClientAsyncReaderWriter<Out, In>;
  using Method = std::unique_ptr<Call> (Stub::*)(grpc::ClientContext*, grpc::CompletionQueue*);

  Duplex(std::shared_ptr<Transport> transport, Method method, const std::string& scene,
         std::function<void(In&)> on_message, std::function<void(absl::Status)> on_end)
      : transport_(std::move(transport)),
        context_(Transport::NewContext(scene, std::nullopt)),
        call_((transport_->stub().*method)(context_.get(), &queue_)),
        on_message_(std::move(on_message)),
        on_end_(std::move(on_end)) {
    call_->StartCall(&start_tag_);
    thread_ = std::thread([this] { Pump(); });
  }
  Duplex(const Duplex&) = delete;

  ~Duplex() {
    Cancel();
    thread_.join();
  }

  // False if the deadline passed while 64 messages were waiting. After the end it drops the
  // message.
  bool Send(Out message, Deadline deadline) {
    std::unique_lock lock(mutex_);
    if (!room_.wait_until(lock, deadline, [&] { return closed_ || outgoing_.size() < 64; }))
      return false;
    if (closed_) return true;
    outgoing_.push_back(std::move(message));
    WriteNext();
    return true;
  }

  void Cancel() { context_->TryCancel(); }

 private:
  // Needs `mutex_`.
  void WriteNext() {
    if (writing_ || closed_ || outgoing_.empty()) return;
    writing_ = true;
    call_->Write(outgoing_.front(), &write_tag_);
    outgoing_.pop_front();
    room_.notify_all();
  }

  void EndWrite(bool ok) {
    const std::lock_guard lock(mutex_);
    writing_ = false;
    if (!ok) CloseWrites();
    WriteNext();
  }

  void CloseWrites() {
    closed_ = true;
    room_.notify_all();
  }

  void Pump() {
    In incoming;
    grpc::Status status;
    void* tag = nullptr;
    bool ok = false;
    while (queue_.Next(&tag, &ok)) {
      if (tag == &start_tag_ || tag == &write_tag_) EndWrite(ok);
      if (tag == &write_tag_) continue;
      if (tag == &finish_tag_) {
        queue_.Shutdown();
      } else if (ok) {
        if (tag == &read_tag_) on_message_(incoming);
        call_->Read(&incoming, &read_tag_);
      } else {
        const std::lock_guard lock(mutex_);
        CloseWrites();
        call_->Finish(&status, &finish_tag_);
      }
    }
    on_end_(status.ok() ? absl::UnavailableError("the server ended the stream")
                        : transport_->StatusOf(status, *context_));
  }

  const std::shared_ptr<Transport> transport_;
  grpc::CompletionQueue queue_;
  const std::unique_ptr<grpc::ClientContext> context_;
  const std::unique_ptr<Call> call_;
  const std::function<void(In&)> on_message_;
  const std::function<void(absl::Status)> on_end_;
  // Only their addresses matter.
  char start_tag_ = 0;
  char read_tag_ = 0;
  char write_tag_ = 0;
  char finish_tag_ = 0;

  std::mutex mutex_;
  std::condition_variable room_;
  std::deque<Out> outgoing_;
  // Starting the call counts as a write.
  bool writing_ = true;
  bool closed_ = false;
  std::thread thread_;
};

}  // namespace scenecast
