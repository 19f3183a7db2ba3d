// A running Scenecast server.
#pragma once

#include <condition_variable>
#include <memory>
#include <thread>

#include <absl/status/statusor.h>

#include "server/limits/limits.h"
#include "wire/conventions.h"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace scenecast::rpc {

struct Backend;

struct ServerOptions {
  // HOST:PORT. Port 0 picks one.
  std::string listen = wire::kDefaultAddress;
  // Allow an address beyond loopback.
  bool insecure = false;
  // As for Renderer::Create and ProbeH264Encoders.
  std::string device = "auto";
  std::string encoder = "auto";
  Limits limits;
};

class Server {
 public:
  // Returns once it can render.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);
  Server();
  // Ends the open calls, and waits for them.
  ~Server();

  // With the real port.
  const std::string& address() const { return address_; }

 private:
  absl::Status Listen(const std::string& host, int port);

  std::string address_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<grpc::Service> service_;
  std::unique_ptr<grpc::Server> server_;
  std::jthread sweeper_;
};

}  // namespace scenecast::rpc
