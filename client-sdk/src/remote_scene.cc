// RemoteScene's reads, commits, history and checkpoints. Its uploads, stills and streams have files
// of their own.

#include <scenecast/remote_scene.h>

#include "client-sdk/src/connection.h"
#include "client-sdk/src/text_check.h"
#include "conversions.h"

namespace scenecast {

const std::string& RemoteScene::name() const { return connection_->scene(); }

absl::StatusOr<SceneInfo> RemoteScene::Info() const {
  v1::GetSceneInfoRequest request;
  request.set_scene(name());
  ASSIGN_OR_RETURN(const v1::SceneInfo info,
                   connection_->transport()->Call(&Stub::GetSceneInfo, name(), request));
  return Converted<SceneInfo>(info);
}

absl::StatusOr<Snapshot> RemoteScene::Read(const NodeFilter& filter,
                                           const std::optional<Moment>& moment) const {
  const Transport& transport = *connection_->transport();
  Snapshot snapshot;
  RETURN_IF_ERROR(transport.Retry(transport.DeadlineAfter(), [&] {
    snapshot = {};
    v1::ReadSceneRequest request;
    Convert(filter, *request.mutable_filter());
    if (moment) Convert(*moment, *request.mutable_moment());
    return connection_->Read(request, [&](const v1::ReadSceneResponse& piece) {
      Convert(piece.position(), snapshot.position);
      Convert(piece.part(), snapshot.scene);
    });
  }));
  return snapshot;
}

absl::StatusOr<ModelInfo> RemoteScene::DescribeModel(const std::string& node,
                                                     const PartQuery& query) const {
  v1::DescribeModelRequest request;
  request.set_scene(name());
  request.set_node(node);
  ModelInfo info;
  if (query.where) Convert(*query.where, *request.mutable_where());
  if (query.parent) request.set_parent(*query.parent);
  if (query.moment) Convert(*query.moment, *request.mutable_moment());
  RETURN_IF_ERROR(CheckText(request));
  for (bool more = true; more;) {
    request.set_first_part(query.first_part + info.parts.size());
    request.set_max_parts(query.max_parts - info.parts.size());
    ASSIGN_OR_RETURN(const v1::ModelInfo page,
                     connection_->transport()->Call(&Stub::DescribeModel, name(), request));
    Convert(page, info);
    more = !page.parts().empty() && info.parts.size() < query.max_parts &&
           query.first_part + info.parts.size() < info.part_count;
  }
  return info;
}

absl::StatusOr<CommitResponse> RemoteScene::Commit(const Edit& edit) const {
  return connection_->Commit(edit.request());
}

absl::StatusOr<RevisionList> RemoteScene::ListRevisions(const HistoryQuery& query) const {
  v1::ListRevisionsRequest request;
  request.set_scene(name());
  request.set_first(query.first);
  request.set_node(query.node);
  RevisionList list{.next_last = query.last};
  while (list.revisions.size() < query.most) {
    if (list.next_last) request.set_last(*list.next_last);
    request.set_page_size(std::min<uint64_t>(query.most - list.revisions.size(), 1000));
    ASSIGN_OR_RETURN(const v1::RevisionList page,
                     connection_->transport()->Call(&Stub::ListRevisions, name(), request));
    list.next_last.reset();
    Convert(page, list);
    if (!list.next_last) break;
  }
  return list;
}

absl::StatusOr<uint64_t> RemoteScene::PurgeHistory() const {
  v1::PurgeHistoryRequest request;
  request.set_scene(name());
  ASSIGN_OR_RETURN(const v1::PurgeHistoryResponse purged,
                   connection_->transport()->Call(&Stub::PurgeHistory, name(), request));
  return purged.revision();
}

absl::StatusOr<Checkpoint> RemoteScene::CreateCheckpoint(const std::string& checkpoint,
                                                         const SaveOptions& options) const {
  v1::CreateCheckpointRequest request;
  request.set_live(options.live);
  request.set_scene(name());
  request.set_name(checkpoint);
  ASSIGN_OR_RETURN(const v1::Checkpoint made,
                   connection_->transport()->CallOnce(&Stub::CreateCheckpoint, name(), request));
  return Converted<Checkpoint>(made);
}

absl::StatusOr<std::vector<Checkpoint>> RemoteScene::ListCheckpoints() const {
  v1::ListCheckpointsRequest request;
  request.set_scene(name());
  ASSIGN_OR_RETURN(const v1::ListCheckpointsResponse response,
                   connection_->transport()->Call(&Stub::ListCheckpoints, name(), request));
  std::vector<Checkpoint> checkpoints;
  for (const v1::Checkpoint& checkpoint : response.checkpoints())
    Convert(checkpoint, checkpoints.emplace_back());
  return checkpoints;
}

absl::Status RemoteScene::DeleteCheckpoint(const std::string& checkpoint) const {
  v1::DeleteCheckpointRequest request;
  request.set_scene(name());
  request.set_name(checkpoint);
  return connection_->transport()->CallOnce(&Stub::DeleteCheckpoint, name(), request).status();
}

}  // namespace scenecast
