// A running Scenecast server.
#pragma once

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

// An empty path or address turns its feature off.
struct ServerOptions {
  // HOST:PORT. Port 0 picks one.
  std::string listen = wire::kDefaultAddress;
  // Allow an address beyond loopback with no authentication.
  bool insecure = false;
  std::string data_dir;
  std::string token_file;
  // PEM files. With the last, each client needs a certificate that it signed.
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  // IP:PORT.
  std::string metrics;
  // As for Renderer::Create and ProbeH264Encoders.
  std::string device = "auto";
  std::string encoder = "auto";
  // Each frame of a view draws everything.
  bool full_redraw = false;
  Limits limits;
};

class Server {
 public:
  // Returns once it can render.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options);
  Server();
  ~Server();

  // With the real port.
  const std::string& address() const { return address_; }

  // Refuses new calls, saves the scenes, lets the calls in progress finish, and ends the streams.
  // It fails if something could not be saved.
  absl::Status Stop();

 private:
  absl::Status Listen(const ServerOptions& options, const std::string& host, int port);
  void CheckRenderer();

  std::string address_;
  std::unique_ptr<Backend> backend_;
  std::shared_ptr<void> metrics_;
  std::unique_ptr<grpc::Service> service_;
  std::unique_ptr<grpc::Server> server_;
  bool stuck_ = false;
  // The first can be held up by a long commit, and the second never is.
  std::jthread sweeper_;
  std::jthread watchdog_;
};

}  // namespace scenecast::rpc
