// RemoteScene's questions about where things are, and how many.

#include <scenecast/remote_scene.h>

#include "client-sdk/src/connection.h"
#include "conversions.h"

namespace scenecast {
namespace {

template <typename Result, typename Request, typename Response>
absl::StatusOr<Result> Query(const Connection& connection,
                             Transport::Method<Request, Response> method, Request request = {}) {
  request.set_scene(connection.scene());
  ASSIGN_OR_RETURN(const Response response,
                   connection.transport()->Call(method, connection.scene(), request));
  return Converted<Result>(response);
}

}  // namespace

absl::StatusOr<ParticleCounts> RemoteScene::CountParticles() const {
  return Query<ParticleCounts>(*connection_, &Stub::CountParticles);
}

absl::StatusOr<Hits> RemoteScene::CastRays(std::span<const RayCast> rays, RayTarget target) const {
  v1::CastRaysRequest request;
  for (const RayCast& ray : rays) Convert(ray, *request.add_rays());
  request.set_target(static_cast<v1::RayTarget>(target));
  return Query<Hits>(*connection_, &Stub::CastRays, std::move(request));
}

absl::StatusOr<Hit> RemoteScene::CastRay(const RayCast& ray, RayTarget target) const {
  ASSIGN_OR_RETURN(const Hits found, CastRays({&ray, 1}, target));
  return found.hits.empty() ? Hit() : found.hits.front();
}

absl::StatusOr<Overlaps> RemoteScene::FindOverlaps(const Volume& volume) const {
  v1::FindOverlapsRequest request;
  Convert(volume, *request.mutable_volume());
  return Query<Overlaps>(*connection_, &Stub::FindOverlaps, std::move(request));
}

absl::StatusOr<WorldBounds> RemoteScene::GetBounds(const std::string& node,
                                                   const BoundsOptions& options) const {
  v1::GetBoundsRequest request;
  request.set_node(node);
  if (options.where) Convert(*options.where, *request.mutable_where());
  if (options.shot) Convert(*options.shot, *request.mutable_shot());
  if (options.moment) Convert(*options.moment, *request.mutable_moment());
  return Query<WorldBounds>(*connection_, &Stub::GetBounds, std::move(request));
}

absl::StatusOr<NodePoses> RemoteScene::GetPoses(const std::vector<std::string>& ids,
                                                const std::optional<Moment>& moment) const {
  v1::GetPosesRequest request;
  if (moment) Convert(*moment, *request.mutable_moment());
  request.mutable_ids()->Add(ids.begin(), ids.end());
  return Query<NodePoses>(*connection_, &Stub::GetPoses, std::move(request));
}

}  // namespace scenecast
