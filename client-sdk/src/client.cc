#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/generic/generic_stub.h>
#include <scenecast/client.h>

#include "client-sdk/src/connection.h"
#include "client-sdk/src/files.h"
#include "client-sdk/src/setting.h"
#include "conversions.h"
#include "wire/protocol/conventions.h"
#include "wire/status/status_macros.h"

namespace scenecast {
namespace {

ClientOptions WithEnvironment(ClientOptions options) {
  if (options.address.empty()) options.address = Setting("SCENECAST_SERVER");
  if (options.address.empty()) options.address = wire::kDefaultAddress;
  if (options.token.empty()) options.token = Setting("SCENECAST_TOKEN");
  const TlsOptions tls{Setting("SCENECAST_TLS_CA"), Setting("SCENECAST_TLS_CERT"),
                       Setting("SCENECAST_TLS_KEY")};
  if (!options.tls && (Setting("SCENECAST_TLS") == "1" || !(tls.ca + tls.cert + tls.key).empty()))
    options.tls = tls;
  return options;
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> CredentialsOf(
    const std::optional<TlsOptions>& tls) {
  if (!tls) return grpc::InsecureChannelCredentials();
  // gRPC aborts on one without the other.
  if (tls->cert.empty() != tls->key.empty())
    return absl::InvalidArgumentError("a client certificate and its key must be given together");
  grpc::SslCredentialsOptions pem;
  for (const auto& [path, text] :
       {std::pair(&tls->ca, &pem.pem_root_certs), std::pair(&tls->cert, &pem.pem_cert_chain),
        std::pair(&tls->key, &pem.pem_private_key)}) {
    if (path->empty()) continue;
    ASSIGN_OR_RETURN(*text, ReadFile(*path));
    if (text->find("-----BEGIN ") == std::string::npos)
      return absl::InvalidArgumentError(*path + " is not a PEM file");
  }
  return grpc::SslCredentials(pem);
}

absl::StatusOr<std::shared_ptr<Transport>> NewTransport(const ClientOptions& options) {
  ClientOptions resolved = WithEnvironment(options);
  if (!wire::IsAccessToken(resolved.token))
    return absl::InvalidArgumentError(
        "the access token must be at most 6,000 ASCII characters, with no spaces");
  // gRPC would quietly take port 443.
  const std::string& address = resolved.address;
  const size_t last_non_digit = address.find_last_not_of("0123456789");
  if (last_non_digit == std::string::npos || address[last_non_digit] != ':' ||
      last_non_digit == 0 || address.ends_with(':') || address.find('/') != std::string::npos) {
    return absl::InvalidArgumentError("the server's address is \"" + address +
                                      "\"; it must be HOST:PORT");
  }
  ASSIGN_OR_RETURN(const auto credentials, CredentialsOf(resolved.tls));
  return std::make_shared<Transport>(std::move(resolved), credentials);
}

// Debian ships no stub for it. A lone number in field 1 has the form of its request and its answer.
absl::Status CheckHealth(const Transport& transport, Deadline deadline) {
  using Number = google::protobuf::Int32Value;
  constexpr int kServing = 1;
  const auto context = transport.NewContext("", deadline);
  grpc::CompletionQueue queue;
  const auto call =
      grpc::TemplatedGenericStub<Number, Number>(transport.channel())
          .PrepareUnaryCall(context.get(), "/grpc.health.v1.Health/Check", {}, &queue);
  Number answer;
  grpc::Status status;
  void* tag = nullptr;
  bool ok = false;
  call->StartCall();
  call->Finish(&answer, &status, &status);
  queue.Next(&tag, &ok);
  RETURN_IF_ERROR(transport.StatusOf(status, *context));
  if (answer.value() == kServing) return absl::OkStatus();
  return absl::UnavailableError("the server at " + transport.options().address +
                                " is stopping, cannot render or cannot store; see its log");
}

}  // namespace

absl::Status AwaitHealth(const ClientOptions& options) {
  ASSIGN_OR_RETURN(const std::shared_ptr<Transport> transport, NewTransport(options));
  const Deadline deadline = transport->DeadlineAfter();
  return transport->Retry(deadline, [&] { return CheckHealth(*transport, deadline); });
}

absl::StatusOr<Client> Client::Connect(const ClientOptions& options) {
  Client client;
  absl::StatusOr<v1::ServerInfo> info = absl::UnavailableError("");
  // gRPC 1.51 now and then fails one of several connections that a process begins at once, with an
  // error that is not the socket's.
  for (int attempt = 0; attempt < 2 && absl::IsUnavailable(info.status()); ++attempt) {
    ASSIGN_OR_RETURN(client.transport_, NewTransport(options));
    info = client.transport_->Try(&Stub::GetServerInfo, "", v1::GetServerInfoRequest(),
                                  client.transport_->DeadlineAfter());
  }
  RETURN_IF_ERROR(info.status());
  Convert(*info, client.info_);
  return client;
}

const std::string& Client::address() const { return transport_->options().address; }

absl::StatusOr<std::map<std::string, uint64_t>> Client::Stats() const {
  ASSIGN_OR_RETURN(const v1::Stats stats,
                   transport_->Call(&Stub::GetStats, "", v1::GetStatsRequest()));
  return std::map<std::string, uint64_t>(stats.values().begin(), stats.values().end());
}

absl::StatusOr<RemoteScene> Client::Create(const std::string& name, const SceneOptions& options,
                                           bool allow_existing) const {
  v1::CreateSceneRequest request;
  request.set_scene(name);
  request.set_allow_existing(allow_existing);
  request.set_expire_after_seconds(options.expire_after_seconds);
  request.set_ephemeral(options.ephemeral);
  request.set_copy_of(options.copy_of);
  request.set_checkpoint(options.checkpoint);
  if (options.moment) Convert(*options.moment, *request.mutable_moment());
  request.set_live(options.live);
  RETURN_IF_ERROR((allow_existing ? transport_->Call(&Stub::CreateScene, name, request)
                                  : transport_->CallOnce(&Stub::CreateScene, name, request))
                      .status());
  return RemoteScene(std::make_shared<Connection>(transport_, name));
}

absl::StatusOr<RemoteScene> Client::OpenScene(const std::string& name,
                                              const SceneOptions& options) const {
  return Create(name, options, /*allow_existing=*/true);
}

absl::StatusOr<RemoteScene> Client::CreateScene(const std::string& name,
                                                const SceneOptions& options) const {
  return Create(name, options, /*allow_existing=*/false);
}

absl::StatusOr<RemoteScene> Client::GetScene(const std::string& name) const {
  RemoteScene scene(std::make_shared<Connection>(transport_, name));
  RETURN_IF_ERROR(scene.Info().status());
  return scene;
}

absl::StatusOr<std::vector<SceneInfo>> Client::ListScenes() const {
  std::vector<SceneInfo> scenes;
  v1::ListScenesRequest request;
  do {
    ASSIGN_OR_RETURN(const v1::ListScenesResponse page,
                     transport_->Call(&Stub::ListScenes, "", request));
    for (const v1::SceneInfo& info : page.scenes()) Convert(info, scenes.emplace_back());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return scenes;
}

absl::Status Client::DeleteScene(const std::string& name,
                                 const std::optional<Position>& unchanged_since) const {
  v1::DeleteSceneRequest request;
  request.set_scene(name);
  if (unchanged_since) Convert(*unchanged_since, *request.mutable_unchanged_since());
  return transport_->CallOnce(&Stub::DeleteScene, name, request).status();
}

}  // namespace scenecast
