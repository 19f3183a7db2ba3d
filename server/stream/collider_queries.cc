#include "server/stream/collider_queries.h"

#include "server/components/physics/collider.h"
#include "server/model/values.h"
#include "server/scene/queries/body_queries.h"

namespace scenecast::stream {

absl::StatusOr<std::vector<scene::PickRay>> PickRaysOf(const v1::CastRaysRequest& request,
                                                       int most) {
  RETURN_IF_ERROR(scene::AtMost(most, "rays", request.rays_size()));
  std::vector<scene::PickRay> lines;
  for (const v1::RayCast& ray : request.rays()) {
    if (!ray.has_direction())
      return scene::Required(fmt::format("rays[{}].direction", lines.size()));
    lines.push_back(scene::PickRayAlong(
        scene::ToGlm(ray.origin()), scene::Normalized(scene::ToGlm(ray.direction())),
        FIELD_OR(ray, max_distance, 1000), FIELD_OR(ray, layer_mask, UINT32_MAX)));
    if (!ray.has_snap_distance()) continue;
    if (request.target() == v1::RAY_TARGET_COLLIDERS)
      return wire::FieldError(v1::REASON_INVALID_VALUE,
                              fmt::format("rays[{}].snap_distance", lines.size() - 1),
                              "is set; only surfaces have vertices to snap to");
    scene::PickRay& line = lines.back();
    line.snap = 16;
    line.camera.lens.orthographic_height = line.ray.lens.orthographic_height =
        ray.snap_distance() / line.snap;
  }
  return lines;
}

absl::StatusOr<v1::Hits> CastAtColliders(scene::Scene& scene, const v1::CastRaysRequest& request) {
  ASSIGN_OR_RETURN(const std::vector<scene::PickRay> lines, PickRaysOf(request, 4096));
  v1::Hits hits;
  const auto cast = [&](const scene::BodyWorld& bodies) {
    for (const scene::PickRay& line : lines) {
      const glm::dvec3& from = line.ray.position;
      const std::optional<physics::RayHit> hit =
          bodies.empty()
              ? std::nullopt
              : bodies.world()->CastRay(from, from + line.direction() * line.ray.lens.far,
                                        line.ray.lens.layer_mask);
      v1::Hit& out = *hits.add_hits();
      if (hit)
        out = scene::HitOf({.node = bodies.IdOf(hit->number),
                            .point = hit->point,
                            .normal = hit->normal,
                            .distance = glm::distance(from, hit->point)});
    }
  };
  *hits.mutable_position() = scene::ToProto(scene::ReadBodies(scene, cast));
  return hits;
}

absl::StatusOr<v1::Overlaps> FindOverlaps(scene::Scene& scene,
                                          const v1::FindOverlapsRequest& request) {
  const v1::Volume& volume = request.volume();
  ASSIGN_OR_RETURN(const physics::Shape shape, scene::CompileVolume(volume));
  physics::Frame frame{scene::ToGlm(volume.position())};
  if (volume.has_rotation()) frame.rotation = scene::ToRotation(volume.rotation());
  v1::Overlaps overlaps;
  const auto find = [&](const scene::BodyWorld& bodies) {
    if (bodies.empty()) return;
    for (const uint64_t number :
         bodies.world()->FindOverlaps(shape, frame, FIELD_OR(volume, layer_mask, UINT32_MAX)))
      overlaps.add_nodes(bodies.IdOf(number));
  };
  *overlaps.mutable_position() = scene::ToProto(scene::ReadBodies(scene, find));
  std::sort(overlaps.mutable_nodes()->begin(), overlaps.mutable_nodes()->end());
  return overlaps;
}

}  // namespace scenecast::stream
