// A running Scenecast server.
#pragma once

#include <atomic>
#include <future>
#include <list>
#include <memory>
#include <thread>

#include <absl/status/statusor.h>

#include "server/limits/limits.h"
#include "server/limits/time_source.h"
#include "server/render/settings.h"
#include "server/telemetry/metrics_server.h"
#include "wire/conventions.h"

namespace grpc {
class Server;
class Service;
}  // namespace grpc

namespace scenecast::rpc {

struct Backend;

// Ends each complaint about the default data directory.
inline constexpr char kOtherStorage[] =
    "Give another folder with --data-dir, or keep no scenes with --in-memory";

// An empty path or address turns its feature off.
struct ServerOptions {
  // HOST:PORT. Port 0 picks one.
  std::string listen = wire::kDefaultAddress;
  // Allow an address beyond loopback with no authentication.
  bool insecure = false;
  // With neither this nor a store nor `in_memory`, it is one for the port, unless that is 0.
  std::string data_dir;
  bool data_dir_is_default = false;
  bool in_memory = false;
  // In place of that, the URL of a fleet's database.
  std::string store;
  std::string blob_cache;
  // HOST:PORT, at which the others of the fleet reach this server. Default what it listens on.
  std::string advertise;
  std::string token_file;
  // PEM files. With the last, each client needs a certificate that it signed.
  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  // What signed the certificates of the fleet. Default the system's authorities.
  std::string peer_ca;
  // IP:PORT.
  std::string metrics;
  // As in render::RendererSettings.
  std::string device = "auto";
  render::FramePath frame_path = render::FramePath::kAuto;
  render::Redraw redraw = render::Redraw::kCheapest;
  // As for EncoderList::Probe.
  std::string encoder = "auto";
  Limits limits;
};

class Server {
 public:
  // Returns once it can render.
  static absl::StatusOr<std::unique_ptr<Server>> Start(ServerOptions options);
  Server();
  ~Server();

  // With the real port.
  const std::string& address() const { return address_; }

  // Refuses new calls, saves the scenes, lets the calls in progress finish, and ends the streams.
  // It fails if something could not be saved.
  absl::Status Stop();

 private:
  absl::Status Listen(const ServerOptions& options, const std::string& host, int port);
  absl::Status JoinFleet(const ServerOptions& options);
  telemetry::Health Health();
  void GiveNotice();
  void CheckHealth();
  void Sweep();

  std::string address_;
  std::unique_ptr<Backend> backend_;
  // From when it listens until it begins to stop.
  std::atomic<bool> serving_ = false;
  std::atomic<bool> failing_ = false;
  telemetry::MetricsServer metrics_;
  std::unique_ptr<grpc::Service> service_;
  std::unique_ptr<grpc::Service> peer_service_;
  std::unique_ptr<grpc::Server> server_;
  // Those that still wait for some scene's commit, which is at most one for each scene.
  std::list<std::future<void>> scene_sweeps_;
  std::jthread sweeper_;
  std::jthread watchdog_;
};

}  // namespace scenecast::rpc
