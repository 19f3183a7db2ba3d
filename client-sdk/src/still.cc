// RemoteScene::Render.

#include <cstring>

#include <scenecast/remote_scene.h>

#include "client-sdk/src/connection.h"
#include "client-sdk/src/frame_info.h"
#include "conversions.h"
#include "wire/status/status_macros.h"

namespace scenecast {
namespace {

template <typename T>
std::vector<T> ValuesOf(const std::string& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

absl::Status Fetch(const Transport& transport, const v1::RenderRequest& request, Deadline deadline,
                   Still& still) {
  const auto context = transport.NewContext(request.scene(), deadline);
  const auto reader = transport.stub().Render(context.get(), request);
  still = {};
  std::string depth;
  std::string ids;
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
    still.nodes.insert(still.nodes.end(), piece.table().ids().begin(), piece.table().ids().end());
  }
  still.depth = ValuesOf<float>(depth);
  still.ids = ValuesOf<uint32_t>(ids);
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
  request.set_transparent(options.transparent);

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

}  // namespace scenecast
