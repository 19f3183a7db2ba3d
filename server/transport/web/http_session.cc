#include "server/transport/web/http_session.h"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include "server/transport/web/routes.h"
#include "server/transport/web/socket_session.h"

namespace scenecast::transport {
namespace {

namespace http = beast::http;

// For a handshake and for a request, and between requests.
constexpr std::chrono::seconds kRequestTime(15);
constexpr std::chrono::seconds kResponseTime(60);
// Other programs on localhost leave cookies.
constexpr uint32_t kMostHeaderBytes = 32 << 10;

class HttpSession : public std::enable_shared_from_this<HttpSession> {
 public:
  explicit HttpSession(std::unique_ptr<Connection> connection)
      : connection_(std::move(connection)) {}

  void Start() {
    if (connection_->tls() == nullptr) return ReadRequest();
    connection_->CloseAfter(kRequestTime);
    connection_->tls()->async_handshake(
        asio::ssl::stream_base::server,
        [self = shared_from_this()](const beast::error_code& error) {
          if (!error) self->ReadRequest();
        });
  }

 private:
  void ReadRequest() {
    connection_->CloseAfter(kRequestTime);
    parser_.emplace().header_limit(kMostHeaderBytes);
    http::async_read_header(*connection_, buffer_, *parser_,
                            [self = shared_from_this()](const beast::error_code& error, size_t) {
                              if (!error) self->Answer();
                            });
  }

  void Answer() {
    const UpgradeRequest& request = parser_->get();
    const auto header = [&](const char* name) -> std::optional<std::string> {
      const auto found = request.find(name);
      return found == request.end() ? std::nullopt : std::optional(std::string(found->value()));
    };
    auto route =
        RouteOf({std::string(request.method_string()), std::string(request.target()), header},
                connection_->services().policy, BuiltPageFiles());
    if (auto* socket = std::get_if<SocketRoute>(&route))
      return ServeSocket(std::move(connection_), request, std::move(socket->metadata));
    Send(std::get<HttpResponse>(route));
  }

  void Send(const HttpResponse& answer) {
    const UpgradeRequest& request = parser_->get();
    response_ = {static_cast<http::status>(answer.status), request.version()};
    for (const auto& [name, value] : answer.headers) response_.set(name, value);
    // A request's body is never read.
    response_.keep_alive(request.keep_alive() && parser_->is_done());
    if (response_.result() != http::status::not_modified)
      response_.content_length(answer.body.size());
    if (request.method() != http::verb::head)
      response_.body() = {answer.body.data(), answer.body.size()};
    connection_->CloseAfter(kResponseTime);
    http::async_write(*connection_, response_,
                      [self = shared_from_this()](const beast::error_code& error, size_t) {
                        if (!error && self->response_.keep_alive()) self->ReadRequest();
                      });
  }

  std::unique_ptr<Connection> connection_;
  beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::empty_body>> parser_;
  http::response<http::span_body<const char>> response_;
};

}  // namespace

void ServeHttp(std::unique_ptr<Connection> connection) {
  std::make_shared<HttpSession>(std::move(connection))->Start();
}

}  // namespace scenecast::transport
