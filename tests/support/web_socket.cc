#include "tests/support/web_socket.h"

#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "wire/status/errors.h"

namespace scenecast::test {
namespace {

class BeastSocket final : public WebSocket {
 public:
  absl::Status Connect(const std::string& address,
                       const std::map<std::string, std::string>& headers,
                       const std::string& target) {
    namespace websocket = boost::beast::websocket;
    const auto port = static_cast<uint16_t>(std::stoi(address.substr(address.rfind(':') + 1)));
    socket_.next_layer().connect({boost::asio::ip::address_v4::loopback(), port}, error_);
    if (error_) return absl::UnavailableError(error_.message());
    socket_.set_option(
        websocket::stream_base::decorator([headers](websocket::request_type& request) {
          for (const auto& [name, value] : headers) request.set(name, value);
        }));
    socket_.handshake(address, target, error_);
    return error_ ? absl::PermissionDeniedError(error_.message()) : absl::OkStatus();
  }

  void SendMessage(const std::string& bytes, bool binary) override {
    socket_.binary(binary);
    socket_.write(boost::asio::buffer(bytes), error_);
  }

  void SendUnframed(const std::string& bytes) override {
    boost::asio::write(socket_.next_layer(), boost::asio::buffer(bytes), error_);
  }

  std::optional<v1::WebResponse> Read() override {
    boost::beast::flat_buffer buffer;
    socket_.read(buffer, error_);
    v1::WebResponse response;
    if (error_ || !response.ParseFromString(boost::beast::buffers_to_string(buffer.data())))
      return std::nullopt;
    return response.kind_case() == v1::WebResponse::KIND_NOT_SET ? Read() : response;
  }

  int close_code() const override { return socket_.reason().code; }

 private:
  boost::asio::io_context io_;
  boost::beast::websocket::stream<boost::asio::ip::tcp::socket, /*deflateSupported=*/false> socket_{
      io_};
  boost::beast::error_code error_;
};

absl::Status StatusOfEnd(const std::optional<v1::WebResponse>& response) {
  if (!response) return absl::UnavailableError("the socket has closed");
  return response->end().code() == 0 ? absl::OkStatus() : wire::FromError(response->end());
}

}  // namespace

absl::StatusOr<std::unique_ptr<WebSocket>> WebSocket::Open(
    const std::string& address, const std::map<std::string, std::string>& headers,
    const std::string& target) {
  auto socket = std::make_unique<BeastSocket>();
  RETURN_IF_ERROR(socket->Connect(address, headers, target));
  return socket;
}

void WebSocket::Start(const std::string& method, const std::string& token) {
  v1::WebRequest request;
  request.mutable_call()->set_method(method);
  request.mutable_call()->set_token(token);
  SendMessage(request.SerializeAsString());
}

void WebSocket::Send(const google::protobuf::Message& request) {
  v1::WebRequest envelope;
  envelope.set_message(request.SerializeAsString());
  SendMessage(envelope.SerializeAsString());
}

absl::Status WebSocket::Call(const std::string& method, const std::string& token,
                             const google::protobuf::Message& request) {
  Start(method, token);
  Send(request);
  v1::WebRequest end;
  end.set_end(true);
  SendMessage(end.SerializeAsString());
  return StatusOfEnd(Read());
}

absl::Status WebSocket::Finish() {
  std::optional<v1::WebResponse> response = Read();
  while (response && !response->has_end()) response = Read();
  return StatusOfEnd(response);
}

}  // namespace scenecast::test
