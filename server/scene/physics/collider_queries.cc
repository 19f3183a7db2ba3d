#include "server/scene/physics/collider_queries.h"

#include "server/scene/values.h"

namespace scenecast::scene {

absl::StatusOr<std::vector<Sightline>> SightlinesOf(const v1::CastRaysRequest& request, int most) {
  RETURN_IF_ERROR(AtMost(most, "rays", request.rays_size()));
  std::vector<Sightline> lines;
  for (const v1::RayCast& ray : request.rays()) {
    if (!ray.has_direction()) return Required(fmt::format("rays[{}].direction", lines.size()));
    lines.push_back(SightlineAlong(ToGlm(ray.origin()), Normalized(ToGlm(ray.direction())),
                                   FIELD_OR(ray, max_distance, 1000),
                                   FIELD_OR(ray, layer_mask, UINT32_MAX)));
  }
  return lines;
}

v1::Hit HitOf(const Sighting& sighting) {
  v1::Hit hit;
  if (sighting.node.empty()) return hit;
  hit.set_node(sighting.node);
  hit.set_part(sighting.part);
  if (sighting.instance) hit.set_instance(*sighting.instance);
  Write(sighting.point, *hit.mutable_point());
  Write(sighting.normal, *hit.mutable_normal());
  hit.set_distance(sighting.distance);
  return hit;
}

absl::StatusOr<v1::Hits> CastAtColliders(Scene& scene, const v1::CastRaysRequest& request) {
  ASSIGN_OR_RETURN(const std::vector<Sightline> lines, SightlinesOf(request, 4096));
  v1::Hits hits;
  const auto cast = [&](const BodyWorld& bodies) {
    for (const Sightline& line : lines) {
      const glm::dvec3& from = line.ray.position;
      const std::optional<physics::RayHit> hit =
          bodies.empty()
              ? std::nullopt
              : bodies.world()->CastRay(from, from + line.direction() * line.ray.lens.far,
                                        line.ray.lens.layer_mask);
      v1::Hit& out = *hits.add_hits();
      if (hit)
        out = HitOf({.node = bodies.IdOf(hit->number),
                     .point = hit->point,
                     .normal = hit->normal,
                     .distance = glm::distance(from, hit->point)});
    }
  };
  *hits.mutable_position() = ToProto(scene.ReadBodies(cast));
  return hits;
}

absl::StatusOr<v1::Overlaps> FindOverlaps(Scene& scene, const v1::FindOverlapsRequest& request) {
  const v1::Volume& volume = request.volume();
  ASSIGN_OR_RETURN(const physics::Shape shape, CompileVolume(volume));
  physics::Frame frame{ToGlm(volume.position())};
  if (volume.has_rotation()) frame.rotation = ToRotation(volume.rotation());
  v1::Overlaps overlaps;
  const auto find = [&](const BodyWorld& bodies) {
    if (bodies.empty()) return;
    for (const uint64_t number :
         bodies.world()->FindOverlaps(shape, frame, FIELD_OR(volume, layer_mask, UINT32_MAX)))
      overlaps.add_nodes(bodies.IdOf(number));
  };
  *overlaps.mutable_position() = ToProto(scene.ReadBodies(find));
  std::sort(overlaps.mutable_nodes()->begin(), overlaps.mutable_nodes()->end());
  return overlaps;
}

}  // namespace scenecast::scene
