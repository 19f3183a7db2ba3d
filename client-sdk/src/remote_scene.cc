// RemoteScene's reads and commits. Its uploads, stills and streams have files of their own.

#include <scenecast/remote_scene.h>

#include "client-sdk/src/commit_pieces.h"
#include "client-sdk/src/connection.h"
#include "conversions.h"
#include "wire/errors.h"

namespace scenecast {
namespace {

// Only a stream can spread a commit over several messages.
absl::Status CommitInPieces(const Transport& transport, grpc::ClientContext& context,
                            const v1::CommitRequest& header, const Edit& edit,
                            v1::CommitResponse& response) {
  const auto stream = transport.stub().CommitStream(&context);
  SendInPieces(header, edit.request(),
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

const std::string& RemoteScene::name() const { return connection_->scene(); }

absl::StatusOr<SceneInfo> RemoteScene::Info() const {
  v1::GetSceneInfoRequest request;
  request.set_scene(name());
  ASSIGN_OR_RETURN(const v1::SceneInfo info,
                   connection_->transport()->Call(&Stub::GetSceneInfo, name(), request));
  return Converted<SceneInfo>(info);
}

absl::StatusOr<Snapshot> RemoteScene::Read(const NodeFilter& filter) const {
  const Transport& transport = *connection_->transport();
  v1::ReadSceneRequest request;
  request.set_scene(name());
  Convert(filter, *request.mutable_filter());
  RETURN_IF_ERROR(CheckText(request));
  const auto context = Transport::NewContext(name(), transport.DeadlineAfter());
  const auto reader = transport.stub().ReadScene(context.get(), request);
  Snapshot snapshot;
  for (v1::ReadSceneResponse piece; reader->Read(&piece);) {
    Convert(piece.position(), snapshot.position);
    Convert(piece.part(), snapshot.scene);
  }
  RETURN_IF_ERROR(transport.StatusOf(reader->Finish(), *context));
  return snapshot;
}

absl::StatusOr<CommitResponse> RemoteScene::Commit(const Edit& edit) const {
  RETURN_IF_ERROR(CheckText(edit.request()));
  const Transport& transport = *connection_->transport();
  const Deadline deadline = transport.DeadlineAfter();
  const bool large = edit.request().ByteSizeLong() > wire::kChunkBytes;
  v1::CommitRequest request = large ? v1::CommitRequest() : edit.request();
  v1::CommitResponse response;
  RETURN_IF_ERROR(connection_->Deliver(request, deadline, [&] {
    const auto context = Transport::NewContext(name(), deadline);
    if (large) return CommitInPieces(transport, *context, request, edit, response);
    return transport.StatusOf(transport.stub().Commit(context.get(), request, &response), *context);
  }));
  return Converted<CommitResponse>(response);
}

}  // namespace scenecast
