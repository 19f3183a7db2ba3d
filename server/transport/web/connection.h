// One connection from a browser, with or without TLS. It is one type either way, so that Beast's
// templates are compiled once. All of it belongs to the web server's one network thread.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/websocket/teardown.hpp>

#include "server/transport/tls/tls_source.h"
#include "server/transport/web/call_threads.h"
#include "server/transport/web/site_policy.h"

namespace scenecast::transport {

namespace asio = boost::asio;
namespace beast = boost::beast;

class Connection;

// What the connections of one server share. It outlives them.
struct WebServices {
  api::Backend& backend;
  const SitePolicy policy;
  // Null for no TLS.
  const TlsSource* const tls;
  // The server's, with room for two whole messages.
  const Limits limits;
  // For messages that have been received, and that no handler has taken.
  MemoryBudget memory{limits, &Limits::max_transport_memory_bytes,
                      "bytes of messages on their way in"};
  // The oldest first.
  std::list<Connection*> connections{};
  CallThreads threads{backend};
  // For new connections, and what it was made from. Each connection shares in its own.
  std::optional<asio::ssl::context> tls_context{};
  std::shared_ptr<const TlsContents> tls_contents{};
};

class Connection {
 public:
  using Socket = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;
  using executor_type = Socket::executor_type;  // NOLINT(readability-identifier-naming)

  Connection(Socket socket, WebServices& services);
  Connection(const Connection&) = delete;
  ~Connection();  // NOLINT(bugprone-exception-escape)

  WebServices& services() const { return services_; }
  Socket& socket() { return socket_; }
  // Null for no TLS.
  asio::ssl::stream<Socket&>* tls() { return tls_ ? &*tls_ : nullptr; }
  // The client's address, as gRPC gives it, so that a client is the same one on both transports.
  const std::string& peer() const { return peer_; }
  // As in Call, once the handshake is done.
  std::vector<std::string> certificate_names();

  // All that waits on it then fails, and so does its timer.
  void Close();
  // Each call of these two replaces the one before.
  void CloseAfter(std::chrono::seconds time);
  void KeepOpen();
  // No time is running out for it.
  bool in_use() const { return in_use_; }
  // What a stopping server calls. By default it closes.
  std::function<void()> stop = [this] { Close(); };

  // Asio's stream concept.
  executor_type get_executor() { return socket_.get_executor(); }
  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    tls_ ? tls_->async_read_some(buffers, std::forward<Handler>(handler))
         : socket_.async_read_some(buffers, std::forward<Handler>(handler));
  }
  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    tls_ ? tls_->async_write_some(buffers, std::forward<Handler>(handler))
         : socket_.async_write_some(buffers, std::forward<Handler>(handler));
  }

 private:
  WebServices& services_;
  Socket socket_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
  std::string peer_;
  asio::steady_timer timer_;
  // A timer that has fired can no longer be cancelled, so its handler checks that this is alive.
  std::shared_ptr<Connection*> timing_;
  bool in_use_ = false;
  std::optional<std::list<Connection*>::iterator> entry_;
};

// Beast finds these two by their arguments.
inline void beast_close_socket(Connection& connection) { connection.Close(); }
template <typename Handler>
void async_teardown(beast::role_type role, Connection& connection, Handler&& handler) {
  beast::websocket::async_teardown(role, connection.socket(), std::forward<Handler>(handler));
}

}  // namespace scenecast::transport
