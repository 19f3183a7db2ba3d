#include "server/transport/web/socket_session.h"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "scenecast/v1/web.pb.h"
#include "wire/protocol/conventions.h"
#include "wire/status/errors.h"

namespace scenecast::transport {
namespace {

namespace websocket = beast::websocket;

// With no call, or with no answer to a ping.
constexpr std::chrono::seconds kIdleTime(60);
constexpr std::chrono::seconds kClosingTime(5);
// While a call is open. A write is also how a session that is not reading learns of a lost peer.
constexpr std::chrono::seconds kHeartbeatTime(5);
// Around a request in a WebRequest.
constexpr size_t kEnvelopeBytes = 6;

class SocketSession : public std::enable_shared_from_this<SocketSession> {
 public:
  SocketSession(std::unique_ptr<Connection> connection, std::map<std::string, std::string> metadata)
      : connection_(std::move(connection)), metadata_(std::move(metadata)) {}
  SocketSession(const SocketSession&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): cancelling a timer has no error to throw.
  ~SocketSession() { Drop(); }

  void Start(const UpgradeRequest& request) {
    socket_.set_option(
        websocket::stream_base::timeout{kClosingTime, kIdleTime, /*keep_alive_pings=*/true});
    socket_.set_option(websocket::stream_base::decorator(
        [](websocket::response_type& response) { response.set("Server", "Scenecast"); }));
    // No limit can be higher. TakeRead checks the server's own, so that the call is told why it
    // ends.
    socket_.read_message_max(size_t{INT32_MAX} + kEnvelopeBytes);
    socket_.binary(true);
    socket_.auto_fragment(false);
    socket_.async_accept(request, [self = shared_from_this()](const beast::error_code& error) {
      if (error) return;
      self->connection_->stop = [session = self.get()] {
        session->Close(websocket::going_away,
                       wire::Error(v1::REASON_SHUTTING_DOWN, "the server is shutting down"));
      };
      self->connection_->CloseAfter(kIdleTime);
      self->AwaitHeartbeat();
      self->Pump();
    });
  }

 private:
  void AwaitHeartbeat() {
    heartbeat_.expires_after(kHeartbeatTime);
    heartbeat_.async_wait([weak = weak_from_this()](const beast::error_code& error) {
      const auto self = weak.lock();
      if (error || self == nullptr || self->dropped_) return;
      if (self->call_ != nullptr) self->call_->SendHeartbeat();
      self->AwaitHeartbeat();
    });
  }

  // Starts whatever can now be read or written.
  void Pump() {
    if (dropped_) return;
    if (!writing_) WriteNext();
    const size_t held = partial_.size() + (call_ == nullptr ? 0 : call_->waiting_request_bytes());
    // Small ones are bounded by the number of connections, and must not fail for others' large
    // ones.
    if (const absl::Status fits = memory_.Resize(held > 2 * kReadAheadBytes ? held : 0); !fits.ok())
      Close(websocket::try_again_later, fits);
    if (!reading_ && !closing_ && (call_ == nullptr || call_->WantsMore(partial_.size())))
      ReadNext();
    // Nothing else keeps a session that neither reads nor writes.
    waiting_ = reading_ || writing_ ? nullptr : shared_from_this();
  }

  void ReadNext() {
    reading_ = true;
    socket_.async_read_some(partial_, kReadAheadBytes,
                            [self = shared_from_this()](const beast::error_code& error, size_t) {
                              self->reading_ = false;
                              if (error) return self->Drop();
                              if (!self->closing_) self->TakeRead();
                              self->Pump();
                            });
  }

  void TakeRead() {
    // Only a handler that has checked the token may make us hold more.
    if ((call_ == nullptr || call_->cancelled()) && partial_.size() > kReadAheadBytes)
      return Close(websocket::too_big, absl::CancelledError());
    if (partial_.size() > services_.limits.max_message_bytes + kEnvelopeBytes)
      return Close(websocket::too_big, CheckLimit(services_.limits, &Limits::max_message_bytes,
                                                  partial_.size(), "or more bytes in a message"));
    if (call_ != nullptr && partial_.size() > kReadAheadBytes) {
      if (const absl::Status fits = call_->CheckRequestSize(partial_.size() - kEnvelopeBytes);
          !fits.ok())
        return Close(websocket::too_big, fits);
    }
    if (!socket_.is_message_done()) return;
    v1::WebRequest request;
    const bool parsed =
        socket_.got_binary() &&
        request.ParseFromArray(partial_.data().data(), static_cast<int>(partial_.size()));
    partial_.clear();
    if (partial_.capacity() > kReadAheadBytes) partial_.shrink_to_fit();
    const bool idle = call_ == nullptr || call_->finished();
    if (parsed && request.has_call() && idle) return StartCall(request.call());
    if (parsed && request.has_message() && call_ != nullptr)
      return call_->AddRequest(std::move(*request.mutable_message()));
    if (parsed && request.has_end() && call_ != nullptr) return call_->EndRequests();
    Close(websocket::protocol_error,
          wire::Error(v1::REASON_INVALID_VALUE,
                      "a WebSocket message is not a binary WebRequest, or is out of its order"));
  }

  void StartCall(const v1::WebCall& start) {
    std::map<std::string, std::string> metadata = metadata_;
    // gRPC would abort on other characters, when it forwards the call.
    if (!start.token().empty() && wire::IsAccessToken(start.token()))
      metadata[wire::kAuthorizationHeader] = std::string(wire::kBearer) + start.token();
    const auto wake = [weak = weak_from_this(), executor = connection_->get_executor()] {
      asio::post(executor, [weak] {
        if (const auto self = weak.lock()) self->Pump();
      });
    };
    call_ = std::make_shared<WebCall>(std::move(metadata), connection_->peer(),
                                      connection_->certificate_names(), wake);
    connection_->KeepOpen();
    services_.threads.Start(start.method(), call_);
  }

  void WriteNext() {
    std::optional<std::string> response = call_ == nullptr ? std::nullopt : call_->TakeResponse();
    if (call_ != nullptr && call_->cancelled() && connection_->in_use())
      connection_->CloseAfter(kIdleTime);
    writing_ = response || closing_;
    if (response) {
      sending_ = *std::move(response);
      socket_.async_write(asio::buffer(sending_),
                          [self = shared_from_this()](const beast::error_code& error, size_t) {
                            self->writing_ = false;
                            std::string().swap(self->sending_);
                            error ? self->Drop() : self->Pump();
                          });
    } else if (closing_) {
      socket_.async_close(*closing_,
                          [self = shared_from_this()](const beast::error_code&) { self->Drop(); });
    }
  }

  // Ends any call with `status`, sends what is left, and closes.
  void Close(websocket::close_code code, const absl::Status& status) {
    if (closing_ || dropped_) return;
    closing_ = code;
    if (call_ != nullptr) call_->End(status);
    connection_->CloseAfter(kClosingTime);
    if (!writing_) WriteNext();
  }

  void Drop() {
    dropped_ = true;
    if (call_ != nullptr) call_->End(absl::CancelledError("the connection has closed"));
    connection_->Close();
    heartbeat_.cancel();
    // Beast's timer would keep its state, and a stopping server, for a minute.
    socket_.set_option(websocket::stream_base::timeout{websocket::stream_base::none(),
                                                       websocket::stream_base::none(), false});
    waiting_ = nullptr;
  }

  const std::unique_ptr<Connection> connection_;
  WebServices& services_ = connection_->services();
  const std::map<std::string, std::string> metadata_;
  websocket::stream<Connection&, /*deflateSupported=*/false> socket_{*connection_};
  asio::steady_timer heartbeat_{connection_->get_executor()};
  MemoryBudget::Account memory_{&services_.memory};
  // The latest, which may have ended.
  std::shared_ptr<WebCall> call_;
  beast::flat_buffer partial_;
  std::string sending_;
  bool reading_ = false;
  bool writing_ = false;
  std::optional<websocket::close_code> closing_;
  bool dropped_ = false;
  std::shared_ptr<SocketSession> waiting_;
};

}  // namespace

void ServeSocket(std::unique_ptr<Connection> connection, const UpgradeRequest& request,
                 std::map<std::string, std::string> metadata) {
  std::make_shared<SocketSession>(std::move(connection), std::move(metadata))->Start(request);
}

}  // namespace scenecast::transport
