#include "server/transport/web/connection.h"

#include "server/transport/tls/certificate_names.h"

namespace scenecast::transport {
namespace {

asio::ssl::context& CurrentTlsContext(WebServices& services) {
  using Context = asio::ssl::context;
  const std::shared_ptr<const TlsContents> contents = services.tls->contents();
  if (std::exchange(services.tls_contents, contents) == contents) return *services.tls_context;
  Context& context = services.tls_context.emplace(Context::tls_server);
  context.set_options(Context::no_tlsv1 | Context::no_tlsv1_1 | SSL_OP_NO_RENEGOTIATION);
  // The source has tried these contents.
  Configure(*contents, context.native_handle()).IgnoreError();
  return context;
}

}  // namespace

Connection::Connection(Socket socket, WebServices& services)
    : services_(services),
      socket_(std::move(socket)),
      timer_(socket_.get_executor()),
      entry_(services.connections.insert(services.connections.end(), this)) {
  ++services_.backend.web_connections;
  boost::system::error_code ignored;
  socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
  asio::ip::address address = socket_.remote_endpoint(ignored).address();
  if (address.is_v6() && address.to_v6().is_v4_mapped())
    address = asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6());
  peer_ =
      address.is_v4() ? "ipv4:" + address.to_string() : "ipv6:%5B" + address.to_string() + "%5D";
  if (services.tls != nullptr) tls_.emplace(socket_, CurrentTlsContext(services));
}

// NOLINTNEXTLINE(bugprone-exception-escape): cancelling a timer has no error to throw.
Connection::~Connection() { Close(); }

std::vector<std::string> Connection::certificate_names() {
  return NamesOf(tls_ ? SSL_get0_peer_certificate(tls_->native_handle()) : nullptr);
}

void Connection::Close() {
  if (!entry_) return;
  services_.connections.erase(*std::exchange(entry_, std::nullopt));
  --services_.backend.web_connections;
  boost::system::error_code ignored;
  socket_.close(ignored);
  timing_ = nullptr;
  timer_.cancel();
}

void Connection::CloseAfter(std::chrono::seconds time) {
  if (!entry_) return;
  in_use_ = false;
  timing_ = std::make_shared<Connection*>(this);
  timer_.expires_after(time);
  timer_.async_wait([weak = std::weak_ptr(timing_)](const boost::system::error_code&) {
    if (const auto self = weak.lock()) (*self)->Close();
  });
}

void Connection::KeepOpen() {
  in_use_ = true;
  timing_ = nullptr;
}

}  // namespace scenecast::transport
