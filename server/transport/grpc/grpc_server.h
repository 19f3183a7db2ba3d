// Serves the API over gRPC, with gRPC's health checks and reflection.
#pragma once

#include "server/api/backend.h"
#include "server/transport/grpc/credentials.h"

namespace grpc {
class Server;
}

namespace scenecast::transport {

class CallService;

class GrpcServer {
 public:
  // Port 0 picks one. `backend` and `tls`, which may be null, outlive the result.
  static absl::StatusOr<std::unique_ptr<GrpcServer>> Start(api::Backend& backend,
                                                           const std::string& host, int port,
                                                           const TlsSource* tls);

  GrpcServer();
  // It ends the calls that are still open, and waits for their handlers.
  ~GrpcServer();

  // HOST:PORT, with the real port.
  const std::string& address() const { return address_; }
  void SetHealthy(bool healthy);
  // The health check fails from here on.
  void AnnounceStop();

 private:
  std::string address_;
  // gRPC calls it for each handshake.
  std::shared_ptr<grpc::ServerCredentials> credentials_;
  std::vector<std::unique_ptr<CallService>> services_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace scenecast::transport
