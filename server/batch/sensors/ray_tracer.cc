#include "server/batch/sensors/ray_tracer.h"

#include <future>

#include "server/assets/surface_alpha.h"
#include "server/batch/sensors/object_ids.h"
#include "server/model/values.h"
#include "server/replica/channels.h"

namespace scenecast::batch {
namespace {

// In metres. A float is then good to a few micrometres near the rays' start.
constexpr double kFarthestFromOrigin = 64;

// Each core takes the next `share` of the numbers below `count`, until none is left.
template <typename Work>
void OnAllCores(size_t count, size_t share, const Work& work) {
  std::atomic<size_t> next = 0;
  const auto take_shares = [&] {
    for (size_t first = 0; (first = next.fetch_add(share)) < count;) {
      for (size_t i = first; i < std::min(first + share, count); ++i) work(i);
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min<size_t>(std::thread::hardware_concurrency(), count / share))
    helpers.push_back(std::async(std::launch::async, take_shares));
  take_shares();
}

// What is squashed flat gets a little thickness.
glm::dmat4 Invertible(glm::dmat4 transform) {
  for (int i = 0; i < 3; ++i) {
    const glm::dvec3 across =
        glm::cross(glm::dvec3(transform[(i + 1) % 3]), glm::dvec3(transform[(i + 2) % 3]));
    if (transform[i] == glm::dvec4(0))
      transform[i] = {1e-4 * across / std::sqrt(glm::length(across)), 0};
  }
  return transform;
}

}  // namespace

void RayTracer::Build(const glm::dvec3& origin) {
  const ItemStore& store = batcher_.store();
  auto earlier = std::exchange(meshes_, {});
  std::vector<std::pair<Slot, Mesh*>> unbuilt;
  std::vector<std::pair<const Mesh*, glm::dmat4>> placed;
  instances_.clear();
  for (const Slot slot : batcher_.Surfaces()) {
    const ItemKind& kind = store[slot].kind;
    if (!kind.sensed || (*kind.geometry)->strokes() || store.table().FacesCamera(slot)) continue;
    const glm::dmat4 transform = Invertible(store.table().EyeFromItem(slot, origin));
    if (!std::isfinite(1 / glm::determinant(glm::mat3(transform)))) continue;
    const std::pair<const void*, Slot> key(kind.geometry->get(), kind.deformed ? slot : kNoSlot);
    if (!kind.deformed) meshes_.insert(earlier.extract(key));
    const auto [mesh, is_new] = meshes_.try_emplace(key, Mesh{*kind.geometry});
    if (is_new) unbuilt.emplace_back(slot, &mesh->second);
    placed.emplace_back(&mesh->second, transform);
    const assets::Surface& surface = store.palette()[kind.material];
    instances_.push_back(
        {slot, glm::transpose(glm::inverse(glm::dmat3(transform))),
         kind.double_sided || surface.double_sided,
         surface.alpha_cutoff > 0 || kind.faded || surface.alpha != assets::Alpha::kIgnored});
  }
  earlier.clear();
  OnAllCores(unbuilt.size(), 1, [&](size_t i) {
    const auto& [slot, mesh] = unbuilt[i];
    mesh->bvh.emplace(PositionsOf(*mesh->geometry, store[slot].kind.deformed, store.table(), slot),
                      mesh->geometry->indices);
  });
  std::vector<Bvh::Instance> instances;
  instances.reserve(placed.size());
  for (const auto& [mesh, transform] : placed)
    instances.push_back({&*mesh->bvh, glm::mat4x3(glm::mat4(transform))});
  all_.emplace(instances);
  origin_ = origin;
  built_at_ = store.changes().end();
}

// As identity.mat.in decides it.
bool RayTracer::IsSolidAt(const Bvh::Hit& hit, float least_opacity) const {
  const ItemStore& store = batcher_.store();
  const Slot slot = instances_[hit.instance].slot;
  const ItemKind& kind = store[slot].kind;
  const assets::Surface& surface = store.palette()[kind.material];
  const float alpha = assets::AlphaAt(**kind.geometry, surface, hit.triangle, hit.weights);
  if (alpha < surface.alpha_cutoff) return false;
  return kind.force_opaque ||
         (surface.alpha == assets::Alpha::kIgnored ? 1 : alpha) * store.table().TintOf(slot).a >=
             least_opacity;
}

v1::RayHits RayTracer::Trace(const scene::RayBatch& rays, const v1::TraceRaysRequest& request) {
  const glm::dvec3 first = rays.position + rays.rotation * glm::dvec3(rays.origins[0]);
  if (!all_ || built_at_ != batcher_.store().changes().end() ||
      glm::distance(first, origin_) > kFarthestFromOrigin)
    Build(glm::round(first / kFarthestFromOrigin) * kFarthestFromOrigin);

  const size_t count = rays.directions.size();
  const v1::Channels& channels = request.channels();
  v1::RayHits hits;
  const std::span distances = ValuesIn<float>(*hits.mutable_distances(), count);
  const std::span points =
      ValuesIn<glm::vec3>(*hits.mutable_points(), request.points() ? count : 0);
  const std::span normals = ValuesIn<glm::vec3>(*hits.mutable_channels()->mutable_normals(),
                                                channels.normals() ? count : 0);
  std::vector<Slot> slots(count);

  const glm::dmat3 axes = glm::mat3_cast(rays.rotation);
  const uint32_t layers = FIELD_OR(request, layer_mask, UINT32_MAX);
  const float length = FIELD_OR(request, max_distance, scene::kDefaultRayLength);
  const float least_opacity = scene::LeastOpacityOf(channels);
  const auto accepts = [&](const Bvh::Hit& hit, const glm::dvec3& start) {
    const Instance& instance = instances_[hit.instance];
    const ItemStore& store = batcher_.store();
    const ItemKind& kind = store[instance.slot].kind;
    if (kind.marks_origin &&
        glm::length(glm::dvec3(store.table().EyeFromItem(instance.slot, start)[3])) < kAtOrigin)
      return false;
    return (hit.front || instance.two_sided) && (kind.layers & layers) != 0 &&
           (!instance.has_alpha || IsSolidAt(hit, least_opacity));
  };
  OnAllCores(count, 1024, [&](size_t i) {
    const glm::dvec3 start = rays.position + axes * glm::dvec3(rays.OriginOf(i));
    const std::optional<Bvh::Hit> hit = all_->Cast(
        {start - origin_, axes * glm::dvec3(rays.directions[i]), request.min_distance(), length},
        [&](const Bvh::Hit& candidate) { return accepts(candidate, start); });
    distances[i] = hit ? hit->distance : NAN;
    if (!points.empty()) points[i] = rays.OriginOf(i) + rays.directions[i] * distances[i];
    if (!hit) return;
    const Instance& instance = instances_[hit->instance];
    slots[i] = instance.slot + 1;
    if (!normals.empty())
      normals[i] =
          glm::normalize(glm::dmat3(instance.world_from_normal) * glm::dvec3(hit->normal) * axes) *
          (hit->front ? 1.0 : -1.0);
  });
  if (channels.ids())
    WriteObjectIds(slots, rays.columns, batcher_, channels, *hits.mutable_channels());
  return hits;
}

}  // namespace scenecast::batch
