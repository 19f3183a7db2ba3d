#include "server/transport/web/web_server.h"

#include <future>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <fmt/format.h>

#include "server/base/telemetry/log.h"
#include "server/transport/web/http_session.h"

namespace scenecast::transport {
namespace {

using asio::ip::tcp;

Limits WithRoomForTwoMessages(Limits limits) {
  limits.max_transport_memory_bytes =
      std::max(limits.max_transport_memory_bytes, 2 * limits.max_message_bytes);
  return limits;
}

// One thread does all the reading and writing, and never waits for a handler.
class BeastServer final : public WebServer {
 public:
  BeastServer(api::Backend& backend, const std::string& host, int port, const TlsSource* tls,
              SitePolicy policy)
      : services_{backend, std::move(policy), tls, WithRoomForTwoMessages(backend.limits)} {
    const std::string name = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
    acceptor_ = tcp::acceptor(
        io_, tcp::resolver(io_).resolve(name, std::to_string(port)).begin()->endpoint());
    backend.web_address = host + ":" + std::to_string(acceptor_.local_endpoint().port());
    backend.web_url = services_.policy.url();
    Accept();
    network_ = std::async(std::launch::async, [this] { Run(); });
  }

  ~BeastServer() override {
    asio::post(io_, [this] {
      acceptor_.close();
      for (Connection* connection : std::list(services_.connections)) connection->stop();
    });
    if (network_.wait_for(std::chrono::milliseconds(500)) != std::future_status::ready) {
      asio::post(io_, [this] {
        while (!services_.connections.empty()) services_.connections.front()->Close();
      });
    }
    network_.wait();
    services_.threads.Wait();
  }

 private:
  void Run() {
    while (true) {
      try {
        io_.run();
        return;
      } catch (const std::exception& error) {
        // The connection that it was working for has gone with its handler.
        telemetry::Log(telemetry::Level::kError, "a web connection failed",
                       {{"error", error.what()}});
      }
    }
  }

  void Accept() {
    acceptor_.async_accept(
        io_.get_executor(), [this](const beast::error_code& error, Connection::Socket socket) {
          if (!acceptor_.is_open()) return;
          if (error) return AcceptLater();
          Accept();
          const bool full = services_.connections.size() >= services_.limits.max_web_connections;
          if (!full || CloseOldestIdle())
            ServeHttp(std::make_unique<Connection>(std::move(socket), services_));
        });
  }

  // The process is most likely out of descriptors.
  void AcceptLater() {
    pause_.expires_after(std::chrono::milliseconds(CloseOldestIdle() ? 0 : 100));
    pause_.async_wait([this](const beast::error_code&) { Accept(); });
  }

  // So connections that send nothing cannot keep others out.
  bool CloseOldestIdle() {
    const auto idle = std::ranges::find_if_not(services_.connections, &Connection::in_use);
    if (idle == services_.connections.end()) return false;
    (*idle)->Close();
    return true;
  }

  WebServices services_;
  asio::io_context io_{1};
  tcp::acceptor acceptor_{io_};
  asio::steady_timer pause_{io_};
  std::future<void> network_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<WebServer>> WebServer::Start(api::Backend& backend,
                                                            const std::string& host, int port,
                                                            const TlsSource* tls,
                                                            SitePolicy policy) {
  try {
    return std::make_unique<BeastServer>(backend, host, port, tls, std::move(policy));
  } catch (const boost::system::system_error& error) {
    return absl::UnavailableError(
        fmt::format("cannot listen on {}:{}: {}", host, port, error.code().message()));
  }
}

}  // namespace scenecast::transport
