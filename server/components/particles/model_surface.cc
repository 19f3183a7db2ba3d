#include "server/components/particles/model_surface.h"

#include <fmt/format.h>

#include "server/components/animation/posed_vertex.h"
#include "server/components/drawables/instance_set.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {

absl::StatusOr<std::shared_ptr<const SurfaceAreas>> SurfaceAreas::Of(const Drawable& body,
                                                                     assets::AssetCache& cache) {
  const auto make = [&]() -> absl::StatusOr<std::shared_ptr<const SurfaceAreas>> {
    auto areas = std::make_shared<SurfaceAreas>();
    areas->model_ = body.model;
    ASSIGN_OR_RETURN(areas->lease_, cache.memory().Reserve(body.model->triangles * sizeof(double)));
    double total = 0;
    for (const assets::Primitive& primitive : body.model->primitives) {
      areas->firsts_.push_back(areas->totals_.size());
      const assets::Geometry& geometry = *primitive.geometry;
      if (geometry.strokes() || !body.model->InScene(body.scene, primitive.part)) continue;
      const glm::dmat3 axes(glm::scale(glm::dmat4(1), body.size) * primitive.model_from_primitive);
      for (size_t i = 0; i < geometry.indices.size(); i += 3) {
        const auto corner = [&](size_t k) {
          return axes * glm::dvec3(geometry.positions[geometry.indices[i + k]]);
        };
        areas->totals_.push_back(
            total += glm::length(glm::cross(corner(1) - corner(0), corner(2) - corner(0))));
      }
    }
    return areas;
  };
  return cache.FindOrMake<SurfaceAreas>(
      fmt::format("areas {} {} {} {} {}", fmt::ptr(body.model.get()), body.scene, body.size.x,
                  body.size.y, body.size.z),
      make);
}

std::pair<size_t, size_t> SurfaceAreas::At(double share) const {
  const size_t triangle =
      std::min<size_t>(std::ranges::upper_bound(totals_, share * totals_.back()) - totals_.begin(),
                       totals_.size() - 1);
  const size_t primitive = std::ranges::upper_bound(firsts_, triangle) - firsts_.begin() - 1;
  return {primitive, triangle - firsts_[primitive]};
}

std::optional<std::pair<glm::dvec3, glm::vec3>> ModelSurface::Sample(sim::Random& random) {
  if (areas_.empty()) return std::nullopt;
  if (parts_.empty()) parts_ = Poser(node_, body_, tick_).All();
  // One float could not tell a million triangles apart well.
  const double coarse = random();
  const auto [number, triangle] = areas_.At(coarse + random() * 0x1p-24);
  const assets::Primitive& primitive = body_.model->primitives[number];
  if (!parts_[primitive.part].visible) return std::nullopt;
  glm::dmat4 world_from_model = world_from_node_;
  if (const auto* instances = node_.Find<InstanceSet>()) {
    const auto copy =
        static_cast<size_t>(double{random()} * static_cast<double>(instances->size()));
    if (!instances->Shows(copy)) return std::nullopt;
    world_from_model *= (*instances)[copy].node_from_instance();
  }
  world_from_model *= body_.NodeFromModel(node_);

  std::array<glm::dvec3, 3> corners{};
  bool mirrored = false;
  for (size_t k = 0; k < 3; ++k) {
    const PosedVertex vertex =
        PoseVertex(*body_.model, primitive, parts_, primitive.geometry->indices[3 * triangle + k]);
    corners[k] = world_from_model * glm::dvec4(vertex.position, 1);
    mirrored = glm::determinant(glm::dmat3(world_from_model) * vertex.model_from_mesh) < 0;
  }
  const glm::dvec3 normal =
      glm::normalize(glm::cross(corners[1] - corners[0], corners[2] - corners[0]));
  if (!(glm::length(normal) > 0 && glm::length(corners[0]) < 1e15)) return std::nullopt;
  const double reach = std::sqrt(random());
  const glm::dvec3 across = glm::mix(corners[1], corners[2], double{random()});
  return std::pair(glm::mix(corners[0], across, reach), glm::vec3(mirrored ? -normal : normal));
}

}  // namespace scenecast::scene
