#include "server/fleet/peers.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/server_context.h>

#include "wire/protocol/conventions.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::fleet {
namespace {

constexpr std::chrono::milliseconds kConnectWait(150);

grpc::ChannelArguments Arguments() {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // A server's name may resolve only a little after it has joined.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, wire::kKeepaliveMilliseconds);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  return arguments;
}

}  // namespace

absl::Status PeerCall::StatusOf(const grpc::Status& finished) const {
  if (finished.ok()) return absl::OkStatus();
  v1::Error error;
  error.set_code(finished.error_code());
  error.set_message(finished.error_message());
  const auto& trailers = context->GetServerTrailingMetadata();
  if (const auto found = trailers.find(wire::kErrorTrailer); found != trailers.end()) {
    error.MergeFromString({found->second.data(), found->second.size()});
  } else if (error.code() != grpc::DEADLINE_EXCEEDED && error.code() != grpc::RESOURCE_EXHAUSTED) {
    return absl::UnavailableError(fmt::format("the call to the scene's server at {} broke: {}",
                                              peer.address, finished.error_message()));
  }
  return wire::FromError(error);
}

absl::StatusOr<std::shared_ptr<const PeerCall>> Peers::Begin(const store::Member& peer,
                                                             const Call* parent) {
  PeerCall call{.peer = peer, .since = SteadyNow(), .parent = parent};
  std::unique_lock lock(mutex_);
  // The calls that are open keep their channels.
  if (const auto latest = credentials_(); std::exchange(in_use_, latest) != latest)
    channels_.clear();
  std::shared_ptr<grpc::ChannelInterface>& channel = channels_[peer.id];
  if (channel == nullptr) channel = grpc::CreateCustomChannel(peer.address, in_use_, Arguments());
  call.channel = channel;
  lock.unlock();
  if (!call.channel->WaitForConnected(std::chrono::system_clock::now() + kConnectWait)) {
    return wire::Error(v1::REASON_SCENE_MOVED,
                       fmt::format("cannot reach the scene's server at {}; if that is running, "
                                   "check its --advertise and our --peer-ca",
                                   peer.address));
  }
  call.context = std::make_unique<grpc::ClientContext>();
  if (parent != nullptr) call.context->set_deadline(parent->deadline());
  call.context->AddMetadata(wire::kFleetHeader, secret_);
  lock.lock();
  const auto entry = calls_.insert(calls_.end(), std::move(call));
  begun_.notify_one();
  return std::shared_ptr<const PeerCall>(&*entry, [this, entry](const PeerCall*) {
    const std::lock_guard lock(mutex_);
    calls_.erase(entry);
  });
}

void Peers::KeepOnly(const std::vector<store::Member>& peers, Instant asked) {
  std::set<std::string> alive;
  for (const store::Member& peer : peers) alive.insert(peer.id);
  const std::lock_guard lock(mutex_);
  std::erase_if(channels_, [&](const auto& entry) { return !alive.contains(entry.first); });
  for (const PeerCall& call : calls_) {
    if (call.since < asked && !alive.contains(call.peer.id)) call.context->TryCancel();
  }
}

// Nothing signals that a client has cancelled its call.
void Peers::PassOnCancellations(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (begun_.wait(lock, stop, [&] { return !calls_.empty(); }) && !stop.stop_requested()) {
    for (const PeerCall& call : calls_) {
      if (call.parent != nullptr && call.parent->cancelled()) call.context->TryCancel();
    }
    begun_.wait_for(lock, stop, std::chrono::milliseconds(50), [] { return false; });
  }
}

bool Peers::IsPeer(const std::string& header) const {
  // By digests, so that the time taken tells nothing.
  return !header.empty() && wire::DigestOf(header) == wire::DigestOf(secret_);
}

}  // namespace scenecast::fleet
