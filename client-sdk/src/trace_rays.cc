// RemoteScene::TraceRays.

#include <scenecast/remote_scene.h>

#include "client-sdk/src/channel_images.h"
#include "client-sdk/src/connection.h"
#include "conversions.h"
#include "wire/protocol/pieces.h"
#include "wire/status/status_macros.h"

namespace scenecast {

absl::StatusOr<RayHits> RemoteScene::TraceRays(const TraceOptions& options) const {
  v1::TraceRaysRequest request;
  request.set_scene(name());
  request.set_frame(options.frame);
  for (const auto& [vectors, field] :
       {std::pair(&options.origins, request.mutable_origins()),
        std::pair(&options.directions, request.mutable_directions())}) {
    for (const glm::vec3& vector : *vectors) field->Add(&vector.x, &vector.x + 3);
  }
  if (options.lidar) Convert(*options.lidar, *request.mutable_lidar());
  request.set_min_distance(options.min_distance);
  request.set_max_distance(options.max_distance);
  request.set_layer_mask(options.layer_mask);
  request.set_points(options.points);
  Convert(options.channels, *request.mutable_channels());
  Convert(options.min_position, *request.mutable_min_position());
  RETURN_IF_ERROR(CheckText(request));

  const Transport& transport = *connection_->transport();
  const Deadline deadline = transport.DeadlineAfter();
  v1::RayHits whole;
  RETURN_IF_ERROR(transport.Retry(deadline, [&] {
    const auto context = transport.NewContext(name(), deadline);
    const auto reader = transport.stub().TraceRays(context.get(), request);
    reader->Read(&whole);
    for (v1::RayHits piece; reader->Read(&piece);) {
      whole.mutable_distances()->append(piece.distances());
      whole.mutable_points()->append(piece.points());
      wire::AppendPiece(piece.channels(), *whole.mutable_channels());
    }
    return transport.StatusOf(reader->Finish(), *context);
  }));
  RayHits hits{.position = Converted<Position>(whole.position()),
               .distances = ValuesOf<float>(whole.distances()),
               .points = ValuesOf<glm::vec3>(whole.points()),
               .channels = ChannelImagesOf(whole.channels())};
  if (whole.has_timestamp()) Convert(whole.timestamp(), hits.timestamp.emplace());
  return hits;
}

}  // namespace scenecast
