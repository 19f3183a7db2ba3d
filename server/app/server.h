// A running Scenecast server.
#pragma once

#include <future>
#include <list>
#include <thread>

#include "server/app/options.h"
#include "server/base/telemetry/metrics_server.h"
#include "server/transport/grpc/grpc_server.h"
#include "server/transport/web/web_server.h"

namespace scenecast::app {

class Server {
 public:
  // Returns once it can render.
  static absl::StatusOr<std::unique_ptr<Server>> Start(ServerOptions options);
  Server();
  ~Server();

  // With the real port.
  const std::string& address() const { return grpc_->address(); }
  // Empty if it serves no browsers.
  const std::string& web_address() const { return backend_->web_address; }

  // Refuses new calls, saves the scenes, lets the calls in progress finish, and ends the streams.
  // It fails if something could not be saved.
  absl::Status Stop();

 private:
  absl::Status JoinFleet(const ServerOptions& options);
  telemetry::Health Health();
  void AnnounceStop();
  void CheckHealth();
  void Sweep();

  // Null for no TLS.
  std::unique_ptr<transport::TlsSource> tls_;
  std::unique_ptr<api::Backend> backend_;
  // From when it listens until it begins to stop.
  std::atomic<bool> serving_ = false;
  std::atomic<bool> failing_ = false;
  telemetry::MetricsServer metrics_;
  std::unique_ptr<transport::WebServer> web_;
  std::unique_ptr<transport::GrpcServer> grpc_;
  // Those that still wait for some scene's commit, which is at most one for each scene.
  std::list<std::future<void>> scene_sweeps_;
  std::jthread sweeper_;
  std::jthread watchdog_;
};

}  // namespace scenecast::app
