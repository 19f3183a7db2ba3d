#include "server/stream/surface_queries.h"

#include "server/scene/physics/collider_queries.h"
#include "server/scene/values.h"

namespace scenecast::stream {
namespace {

// One with no overrides.
const std::shared_ptr<const scene::Shot>& PlainShot() {
  static const auto kShot = std::make_shared<const scene::Shot>();
  return kShot;
}

}  // namespace

absl::StatusOr<v1::Hits> CastAtSurfaces(const std::shared_ptr<scene::Scene>& scene,
                                        const v1::CastRaysRequest& request,
                                        RenderThread& render_thread) {
  ASSIGN_OR_RETURN(const std::vector<scene::Sightline> lines, scene::SightlinesOf(request, 64));
  render::PickResult result;
  RETURN_IF_ERROR(render_thread.Run(scene->name(), [&](render::Renderer& renderer) {
    const auto picked = renderer.Pick(scene, PlainShot(), std::nullopt, lines);
    if (picked.ok()) result = **picked;
    return picked.status();
  }));
  v1::Hits hits;
  *hits.mutable_position() = scene::ToProto(result.position);
  for (const scene::Sighting& sighting : result.sightings)
    *hits.add_hits() = scene::HitOf(sighting);
  return hits;
}

absl::StatusOr<v1::WorldBounds> GetBounds(const std::shared_ptr<scene::Scene>& scene,
                                          const v1::GetBoundsRequest& request,
                                          RenderThread& render_thread) {
  if (!request.node().empty())
    RETURN_IF_ERROR(scene->lookup().Require("node", {scene::Kind::kNode, request.node()}).status());
  std::pair<scene::Position, assets::Bounds> found;
  RETURN_IF_ERROR(render_thread.Run(scene->name(), [&](render::Renderer& renderer) {
    found = renderer.Measure(scene, PlainShot(), request.node());
    return renderer.status();
  }));
  v1::WorldBounds bounds;
  *bounds.mutable_position() = scene::ToProto(found.first);
  if (found.second.empty()) return bounds;
  scene::Write(found.second.min, *bounds.mutable_min());
  scene::Write(found.second.max, *bounds.mutable_max());
  return bounds;
}

}  // namespace scenecast::stream
