// RemoteScene::Render and RenderMany.

#include <scenecast/remote_scene.h>

#include "client-sdk/src/channel_images.h"
#include "client-sdk/src/connection.h"
#include "client-sdk/src/frame_info.h"
#include "conversions.h"
#include "wire/protocol/pieces.h"
#include "wire/status/status_macros.h"

namespace scenecast {
namespace {

absl::Status Fetch(const Transport& transport, const v1::RenderRequest& request, Deadline deadline,
                   Still& still) {
  const auto context = transport.NewContext(request.scene(), deadline);
  const auto reader = transport.stub().Render(context.get(), request);
  still = {};
  std::string depth;
  std::string ids;
  v1::ChannelData channels;
  for (v1::RenderResponse piece; reader->Read(&piece);) {
    if (piece.has_info()) {
      still.info = FrameInfoOf(piece.info());
      // By the size that we asked for, so that a server cannot make us allocate more.
      if (still.info.codec == Codec::kRaw)
        still.data.reserve(size_t{4} * std::min(still.info.width, request.shot().width()) *
                           std::min(still.info.height, request.shot().height()));
    }
    still.data += piece.color();
    depth += piece.depth();
    ids += piece.ids();
    wire::AppendPiece(piece.channels(), channels);
    still.nodes.insert(still.nodes.end(), piece.table().ids().begin(), piece.table().ids().end());
  }
  still.depth = ValuesOf<float>(depth);
  still.ids = ValuesOf<uint32_t>(ids);
  still.channels = ChannelImagesOf(channels);
  return transport.StatusOf(reader->Finish(), *context);
}

void Convert(const RenderManyOptions& options, v1::SceneStills& request) {
  for (const Shot& shot : options.shots) Convert(shot, *request.add_shots());
  request.set_codec(static_cast<v1::Codec>(options.codec));
  Convert(options.min_position, *request.mutable_min_position());
  if (options.edit) *request.mutable_commit() = options.edit->request();
  Convert(options.channels, *request.mutable_channels());
  request.set_transparent(options.transparent);
  if (options.moment) Convert(*options.moment, *request.mutable_moment());
}

absl::Status FetchMany(const Transport& transport, const v1::RenderManyRequest& request,
                       Deadline deadline, std::span<Delivery> commits,
                       std::vector<std::vector<Still>>& stills) {
  const auto context =
      transport.NewContext(request.scenes_size() == 1 ? request.scenes(0).scene() : "", deadline);
  const auto reader = transport.stub().RenderMany(context.get(), request);
  std::map<std::pair<std::string, uint32_t>, v1::StillPiece> wholes;
  for (v1::RenderManyResponse response; reader->Read(&response);) {
    for (v1::StillPiece& piece : *response.mutable_pieces()) {
      for (Delivery& commit : commits)
        commit.applied |= piece.has_committed() && commit.request->scene() == piece.scene();
      v1::StillPiece& whole = wholes[{piece.scene(), piece.shot()}];
      if (piece.has_info()) {
        whole.Swap(&piece);
      } else {
        whole.mutable_color()->append(piece.color());
        wire::AppendPiece(piece.channels(), *whole.mutable_channels());
      }
    }
  }
  stills.clear();
  for (const v1::SceneStills& scene : request.scenes()) {
    stills.emplace_back();
    for (int shot = 0; shot < scene.shots_size(); ++shot) {
      v1::StillPiece whole = std::move(wholes[{scene.scene(), shot}]);
      stills.back().push_back({.info = FrameInfoOf(whole.info()),
                               .data = std::move(*whole.mutable_color()),
                               .channels = ChannelImagesOf(whole.channels())});
    }
  }
  return transport.StatusOf(reader->Finish(), *context);
}

}  // namespace

absl::StatusOr<Still> RemoteScene::Render(const RenderOptions& options) const {
  v1::RenderRequest request;
  request.set_scene(name());
  Convert(options.shot, *request.mutable_shot());
  request.set_codec(static_cast<v1::Codec>(options.codec));
  Convert(options.min_position, *request.mutable_min_position());
  request.set_depth(options.depth);
  request.set_ids(options.ids);
  request.set_part_ids(options.part_ids);
  if (options.channels != Channels()) Convert(options.channels, *request.mutable_channels());
  request.set_transparent(options.transparent);
  if (options.moment) Convert(*options.moment, *request.mutable_moment());

  const Transport& transport = *connection_->transport();
  const Deadline deadline = transport.DeadlineAfter(options.timeout);
  Still still;
  const auto fetch = [&] { return Fetch(transport, request, deadline, still); };
  if (options.edit) *request.mutable_commit() = options.edit->request();
  RETURN_IF_ERROR(CheckText(request));
  RETURN_IF_ERROR(options.edit ? connection_->Deliver(*request.mutable_commit(), deadline, fetch)
                               : transport.Retry(deadline, fetch));
  return still;
}

absl::StatusOr<std::vector<Still>> RemoteScene::RenderMany(const RenderManyOptions& options,
                                                           Timeout timeout) const {
  ASSIGN_OR_RETURN(auto stills, RenderMany(std::array{SceneStills{*this, options}}, timeout));
  return std::move(stills.front());
}

absl::StatusOr<std::vector<std::vector<Still>>> RemoteScene::RenderMany(
    std::span<const SceneStills> scenes, Timeout timeout) {
  std::vector<std::vector<Still>> stills;
  if (scenes.empty()) return stills;
  const Transport& transport = *scenes.front().scene.connection_->transport();
  v1::RenderManyRequest request;
  std::vector<Delivery> commits;
  for (const auto& [scene, options] : scenes) {
    if (scene.connection_->transport().get() != &transport)
      return absl::InvalidArgumentError("the scenes of one call must be of one client");
    v1::SceneStills& share = *request.add_scenes();
    share.set_scene(scene.name());
    Convert(options, share);
    if (options.edit) commits.push_back({scene.connection_.get(), share.mutable_commit()});
  }
  RETURN_IF_ERROR(CheckText(request));
  const Deadline deadline = transport.DeadlineAfter(timeout);
  RETURN_IF_ERROR(DeliverAll(transport, commits, deadline, [&] {
    return FetchMany(transport, request, deadline, commits, stills);
  }));
  return stills;
}

}  // namespace scenecast
