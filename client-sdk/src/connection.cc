#include "client-sdk/src/connection.h"

#include "client-sdk/src/commit_pieces.h"
#include "conversions.h"
#include "wire/protocol/fragments.h"
#include "wire/status/errors.h"

namespace scenecast {
namespace {

using std::chrono::milliseconds;

bool TokenRefused(const absl::Status& status) {
  return !status.ok() && wire::ToError(status).reason() == v1::REASON_UNKNOWN_CONNECTION;
}

// Only a stream can spread a commit over several messages.
absl::Status CommitInPieces(const Transport& transport, grpc::ClientContext& context,
                            const v1::CommitRequest& header, const v1::CommitRequest& content,
                            v1::CommitResponse& response) {
  const auto stream = transport.stub().CommitStream(&context);
  SendInPieces(header, content,
               [&](const v1::CommitRequest& piece) { return stream->Write(piece); });
  stream->WritesDone();
  v1::CommitResult result;
  const bool answered = stream->Read(&result);
  const absl::Status ended = transport.StatusOf(stream->Finish(), context);
  if (!answered)
    return ended.ok() ? absl::UnavailableError("the server did not answer the commit") : ended;
  response = result.committed();
  return result.has_error() ? wire::FromError(result.error()) : absl::OkStatus();
}

}  // namespace

absl::Status InDoubt(const absl::Status& cause) {
  return wire::InContext("the commit may or may not have been applied", cause);
}

Connection::~Connection() {
  if (token_.empty()) return;
  v1::DisconnectRequest request;
  request.set_scene(scene_);
  request.set_token(token_);
  // If this fails, the token expires by itself.
  transport_->Try(&Stub::Disconnect, scene_, request, transport_->DeadlineAfter(milliseconds(500)))
      .IgnoreError();
}

absl::Status Connection::Connect(bool patient) {
  if (!token_.empty()) return absl::OkStatus();
  v1::ConnectRequest request;
  request.set_scene(scene_);
  request.set_author(transport_->options().author);
  request.set_client_key(transport_->key());
  const absl::StatusOr<v1::ConnectResponse> connected =
      patient ? transport_->Call(&Stub::Connect, scene_, request)
              : transport_->Try(&Stub::Connect, scene_, request,
                                transport_->DeadlineAfter(milliseconds(5000)));
  if (!patient && absl::IsDeadlineExceeded(connected.status()))
    return absl::UnavailableError(connected.status().message());
  RETURN_IF_ERROR(connected.status());
  token_ = connected->token();
  keeping_ =
      transport_->tokens().Keep(scene_, token_, std::chrono::seconds(connected->idle_seconds()));
  client_ = connected->client();
  sequence_ = 0;
  return absl::OkStatus();
}

absl::StatusOr<std::string> Connection::Token(bool patient) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(Connect(patient));
  return token_;
}

absl::Status Connection::Stamp(v1::CommitRequest& request) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(Connect(/*patient=*/true));
  request.set_scene(scene_);
  request.set_token(token_);
  request.set_sequence(++sequence_);
  return absl::OkStatus();
}

void Connection::Forget(const std::string& token) {
  const std::lock_guard lock(mutex_);
  if (token_ == token) token_.clear();
}

absl::Status Connection::Deliver(v1::CommitRequest& request, Deadline deadline,
                                 const std::function<absl::Status()>& attempt) {
  Delivery commit{this, &request};
  return DeliverAll(*transport_, {&commit, 1}, deadline, attempt);
}

absl::Status DeliverAll(const Transport& transport, std::span<Delivery> commits, Deadline deadline,
                        const std::function<absl::Status()>& attempt) {
  if (commits.empty()) return transport.Retry(deadline, attempt);
  for (const Delivery& commit : commits) RETURN_IF_ERROR(commit.connection->Stamp(*commit.request));
  // Once an attempt has gone unanswered it may have been applied, so it must keep its token and
  // number.
  bool in_doubt = false;
  const absl::Status status = transport.Retry(deadline, [&] {
    absl::Status outcome = attempt();
    if (TokenRefused(outcome) && !in_doubt) {
      for (const auto& [connection, request, applied] : commits) {
        if (applied) continue;
        connection->Forget(request->token());
        RETURN_IF_ERROR(connection->Stamp(*request));
      }
      outcome = attempt();
    }
    in_doubt = in_doubt || absl::IsUnavailable(outcome);
    return outcome;
  });
  const bool timed_out =
      absl::IsDeadlineExceeded(status) && wire::ToError(status).reason() == v1::REASON_UNSPECIFIED;
  const bool shut_out =
      TokenRefused(status) || absl::IsUnavailable(status) || absl::IsUnauthenticated(status);
  return timed_out || (in_doubt && shut_out) ? InDoubt(status) : status;
}

absl::StatusOr<CommitResponse> Connection::Commit(const v1::CommitRequest& content) {
  RETURN_IF_ERROR(CheckText(content));
  const Deadline deadline = transport_->DeadlineAfter();
  const bool large = content.ByteSizeLong() > wire::kChunkBytes;
  v1::CommitRequest request = large ? v1::CommitRequest() : content;
  v1::CommitResponse response;
  RETURN_IF_ERROR(Deliver(request, deadline, [&] {
    const auto context = transport_->NewContext(scene_, deadline);
    if (large) return CommitInPieces(*transport_, *context, request, content, response);
    return transport_->StatusOf(transport_->stub().Commit(context.get(), request, &response),
                                *context);
  }));
  return Converted<CommitResponse>(response);
}

absl::Status Connection::Read(v1::ReadSceneRequest request,
                              const std::function<void(v1::ReadSceneResponse&)>& take) const {
  request.set_scene(scene_);
  RETURN_IF_ERROR(CheckText(request));
  const auto context = transport_->NewContext(scene_, transport_->DeadlineAfter());
  const auto reader = transport_->stub().ReadScene(context.get(), request);
  bool other_revision = false;
  for (v1::ReadSceneResponse piece; wire::ReadWhole(*reader, piece);) {
    other_revision =
        request.has_moment() && piece.position().revision() != request.moment().revision();
    take(piece);
  }
  RETURN_IF_ERROR(transport_->StatusOf(reader->Finish(), *context));
  return other_revision ? absl::UnimplementedError("the server is too old to have history")
                        : absl::OkStatus();
}

}  // namespace scenecast
