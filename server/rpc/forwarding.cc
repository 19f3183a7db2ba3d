#include "server/rpc/forwarding.h"

#include <grpc/grpc.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/sync_stream.h>
// After the others: it says how a message is sent.
#include <grpcpp/impl/codegen/proto_utils.h>

#include "scenecast/v1/view.pb.h"
#include "server/fleet/fleet.h"
#include "server/fleet/whereabouts.h"
#include "server/rpc/grpc_call.h"
#include "wire/errors.h"

namespace scenecast::rpc {
namespace {

using google::protobuf::Message;
using google::protobuf::MethodDescriptor;

constexpr std::chrono::milliseconds kRetryAfter(50);
constexpr char kForwarderHeader[] = "scenecast-forwarder";

// No two methods have both the same request and the same kind of stream.
const MethodDescriptor& MethodOf(const Passage& passage) {
  const auto* service = google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(
      "scenecast.v1.Scenecast");
  for (int i = 0; i < service->method_count(); ++i) {
    const MethodDescriptor& method = *service->method(i);
    if (method.input_type() == passage.first.GetDescriptor() &&
        method.client_streaming() == (passage.pace != Pace::kSingle))
      return method;
  }
  std::abort();
}

class Forwarded {
 public:
  Forwarded(grpc::ServerContext& context, const fleet::PeerCall& call, Passage& passage)
      : context_(context),
        call_(call),
        passage_(passage),
        method_(MethodOf(passage)),
        path_("/" + method_.service()->full_name() + "/" + method_.name()),
        request_(passage.first.New()),
        answer_(google::protobuf::MessageFactory::generated_factory()
                    ->GetPrototype(method_.output_type())
                    ->New()) {
    for (const char* name : {wire::kAuthorizationHeader, wire::kRoutedHeader}) {
      if (const std::string value = HeaderOf(context, name); !value.empty())
        call.context->AddMetadata(name, value);
    }
    // What generated stubs do. On the wire every kind of call is a stream.
    stream_.reset(grpc::internal::ClientReaderWriterFactory<Message, Message>::Create(
        call.channel.get(), {path_.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING},
        call.context.get()));
  }

  absl::Status Run() {
    const Pace pace = passage_.pace;
    stream_->Write(passage_.first);
    if (pace == Pace::kSingle) stream_->WritesDone();
    if (pace == Pace::kUpload) PassRequests();
    if (pace == Pace::kFree) StartPump();
    while (stream_->Read(answer_.get())) {
      passage_.begun = true;
      if (!passage_.write(*answer_)) {
        call_.context->TryCancel();
      } else if (pace == Pace::kLockstep) {
        PassRequest();
      } else if (pace == Pace::kOpening && !pump_.joinable()) {
        StartPump();
      }
    }
    return Finish();
  }

 private:
  // False once either side takes no more.
  bool PassRequest() {
    const bool read = passage_.read(*request_);
    const std::lock_guard lock(mutex_);
    requests_ended_ = requests_ended_ || !read || finished_ || !stream_->Write(*request_);
    if (!read && !finished_) stream_->WritesDone();
    return !requests_ended_;
  }

  void PassRequests() {
    passage_.begun = true;
    while (PassRequest()) {
    }
  }

  void StartPump() {
    passage_.begun = true;
    pump_ = std::jthread([this] {
      while (PassRequest()) {
      }
    });
  }

  absl::Status Finish() {
    const std::lock_guard lock(mutex_);
    finished_ = true;
    absl::Status status = call_.StatusOf(stream_->Finish());
    if (pump_.joinable() && !requests_ended_) {
      // Only this ends a read. The client gets the code and the text, but no reason.
      const absl::StatusCode code = status.ok() ? absl::StatusCode::kUnavailable : status.code();
      grpc_call_cancel_with_status(context_.c_call(), static_cast<grpc_status_code>(code),
                                   wire::Shortened(std::string(status.message()), 1500).c_str(),
                                   nullptr);
    }
    return status;
  }

  grpc::ServerContext& context_;
  const fleet::PeerCall& call_;
  Passage& passage_;
  const MethodDescriptor& method_;
  const std::string path_;
  const std::unique_ptr<Message> request_;
  const std::unique_ptr<Message> answer_;
  std::unique_ptr<grpc::ClientReaderWriter<Message, Message>> stream_;
  // Held for each write to the owner.
  std::mutex mutex_;
  bool requests_ended_ = false;
  bool finished_ = false;
  std::jthread pump_;
};

absl::Status Forward(fleet::Fleet& fleet, const store::Member& owner, grpc::ServerContext& context,
                     Passage& passage) {
  ASSIGN_OR_RETURN(const auto call, fleet.peers().Begin(owner, &context));
  fleet.CountForwarded();
  call->context->AddMetadata(kForwarderHeader, fleet.self());
  absl::Status status = Forwarded(context, *call, passage).Run();
  if (wire::ToError(status).reason() != v1::REASON_SHUTTING_DOWN) return status;
  return wire::Error(v1::REASON_SCENE_MOVED, "the scene's server is shutting down");
}

}  // namespace

absl::Status Reach(fleet::Fleet* fleet, grpc::ServerContext& context, const Caller& caller,
                   Passage& passage,
                   const std::function<absl::Status(const scene::Visitor&)>& attempt) {
  scene::Visitor visitor{caller.scope()};
  if (fleet == nullptr) return attempt(visitor);

  visitor.routed = context.client_metadata().contains(wire::kRoutedHeader);
  visitor.forwarded = fleet->peers().Vouch(context);
  if (visitor.forwarded) visitor.forwarder = HeaderOf(context, kForwarderHeader);
  const std::string replica = HeaderOf(context, wire::kReplicaHeader);
  visitor.may_follow = !replica.empty() && replica != "0" &&
                       passage.first.GetDescriptor() == v1::ViewRequest::descriptor();
  // A call is forwarded only once. This is long enough for a dead owner's lease to end.
  const Instant last = After(SteadyNow(), visitor.forwarded ? 0 : 2 * fleet->lease().count());
  while (true) {
    absl::Status status = attempt(visitor);
    if (const auto owner = fleet::OwnerIn(status); owner && !visitor.forwarded)
      status = Forward(*fleet, *owner, context, passage);
    if (!fleet::IsMoved(status) || passage.begun || SteadyNow() >= last || context.IsCancelled())
      return status;
    std::this_thread::sleep_for(kRetryAfter);
  }
}

}  // namespace scenecast::rpc
