#include "server/fleet/forwarding.h"

#include <absl/strings/str_join.h>
#include <grpc/grpc.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/sync_stream.h>
// After the others: it says how a message is sent.
#include <grpcpp/impl/codegen/proto_utils.h>

#include "scenecast/v1/view.pb.h"
#include "server/fleet/fleet.h"
#include "server/fleet/redirect_status.h"
#include "wire/protocol/conventions.h"
#include "wire/status/errors.h"

namespace scenecast::fleet {
namespace {

using google::protobuf::Message;
using google::protobuf::MethodDescriptor;

constexpr std::chrono::milliseconds kRetryAfter(50);
constexpr char kForwarderHeader[] = "scenecast-forwarder";

class ForwardedCall {
 public:
  ForwardedCall(ForwardableCall& client, const PeerCall& call)
      : call_(call),
        client_(client),
        method_(client.method),
        path_("/" + method_.service()->full_name() + "/" + method_.name()),
        request_(client.first.New()),
        answer_(google::protobuf::MessageFactory::generated_factory()
                    ->GetPrototype(method_.output_type())
                    ->New()) {
    for (const char* name : {wire::kAuthorizationHeader, wire::kRoutedHeader}) {
      if (const std::string value = client.call.Header(name).value_or(""); !value.empty())
        call.context->AddMetadata(name, value);
    }
    if (!client.certificate_names.empty())
      call.context->AddMetadata(wire::kCertificateHeader,
                                absl::StrJoin(client.certificate_names, "\n"));
    // What generated stubs do. On the wire every kind of call is a stream.
    stream_.reset(grpc::internal::ClientReaderWriterFactory<Message, Message>::Create(
        call.channel.get(), {path_.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING},
        call.context.get()));
  }

  absl::Status Run() {
    const StreamShape shape = client_.shape;
    stream_->Write(client_.first);
    if (shape == StreamShape::kSingle) stream_->WritesDone();
    if (shape == StreamShape::kUpload) PassRequests();
    if (shape == StreamShape::kFree) StartPump();
    while (stream_->Read(answer_.get())) {
      client_.begun = true;
      if (!client_.call.Write(*answer_)) {
        call_.context->TryCancel();
      } else if (shape == StreamShape::kLockstep) {
        PassRequest();
      } else if (shape == StreamShape::kOpening && !pump_.joinable()) {
        StartPump();
      }
    }
    return Finish();
  }

 private:
  // False once either side takes no more.
  bool PassRequest() {
    const bool read = client_.call.Read(*request_);
    const std::lock_guard lock(mutex_);
    requests_ended_ = requests_ended_ || !read || finished_ || !stream_->Write(*request_);
    if (!read && !finished_) stream_->WritesDone();
    return !requests_ended_;
  }

  void PassRequests() {
    client_.begun = true;
    while (PassRequest()) {
    }
  }

  void StartPump() {
    client_.begun = true;
    pump_ = std::jthread([this, &call = CurrentCall()] {
      const CallScope scope(call);

      while (PassRequest()) {
      }
    });
  }

  absl::Status Finish() {
    const std::lock_guard lock(mutex_);
    finished_ = true;
    absl::Status status = call_.StatusOf(stream_->Finish());
    if (pump_.joinable() && !requests_ended_) {
      // Only this ends a read.
      client_.call.End(status.ok() ? absl::UnavailableError("") : status);
    }
    return status;
  }

  const PeerCall& call_;
  ForwardableCall& client_;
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

absl::Status Forward(Fleet& fleet, const store::Member& owner, ForwardableCall& client) {
  ASSIGN_OR_RETURN(const auto call, fleet.peers().Begin(owner, &client.call));
  fleet.CountForwarded();
  call->context->AddMetadata(kForwarderHeader, fleet.self());
  absl::Status status = ForwardedCall(client, *call).Run();
  if (wire::ToError(status).reason() != v1::REASON_SHUTTING_DOWN) return status;
  return wire::Error(v1::REASON_SCENE_MOVED, "the scene's server is shutting down");
}

}  // namespace

absl::Status Route(Fleet& fleet, ForwardableCall& call, scene::Scope scope,
                   const std::function<absl::Status(const scene::RoutingContext&)>& attempt) {
  const auto header = [&](const char* name) { return call.call.Header(name).value_or(""); };
  scene::RoutingContext routing{std::move(scope)};
  routing.routed = call.call.Header(wire::kRoutedHeader).has_value();
  routing.forwarded = fleet.peers().IsPeer(header(wire::kFleetHeader));
  if (routing.forwarded) routing.forwarder = header(kForwarderHeader);
  const std::string replica = header(wire::kReplicaHeader);
  routing.may_follow = call.may_follow && !replica.empty() && replica != "0";
  // A call is forwarded only once. This is long enough for a dead owner's lease to end.
  const Instant last = After(SteadyNow(), routing.forwarded ? 0 : 2 * fleet.lease().count());
  while (true) {
    absl::Status status = attempt(routing);
    if (const auto owner = OwnerIn(status); owner && !routing.forwarded)
      status = Forward(fleet, *owner, call);
    if (!IsMoved(status) || call.begun || SteadyNow() >= last || call.call.cancelled())
      return status;
    std::this_thread::sleep_for(kRetryAfter);
  }
}

}  // namespace scenecast::fleet
