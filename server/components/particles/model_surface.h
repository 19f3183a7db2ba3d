// Random points on a node's mesh or model, as it is posed at one tick.
#pragma once

#include "server/components/animation/poser.h"
#include "server/sim/emitter.h"

namespace scenecast::scene {

// The areas of a model's triangles at rest.
class SurfaceAreas {
 public:
  // The same object for the same model and size, for as long as one is held.
  static absl::StatusOr<std::shared_ptr<const SurfaceAreas>> Of(const Drawable& body,
                                                                assets::AssetCache& cache);

  bool empty() const { return totals_.empty() || !(totals_.back() > 0); }
  // The primitive and its triangle at `share` of the way through them all.
  std::pair<size_t, size_t> At(double share) const;

 private:
  // It keeps the address from being used again.
  std::shared_ptr<const assets::Model> model_;
  MemoryBudget::Lease lease_;
  // Up to the end of each triangle, and the first of those for each primitive.
  std::vector<double> totals_;
  std::vector<size_t> firsts_;
};

// It poses the model when it is first asked. The node and the areas must outlast it.
class ModelSurface final : public sim::BirthSurface {
 public:
  ModelSurface(const Record& node, const SurfaceAreas& areas, const sim::Pose& pose, uint64_t tick)
      : node_(node),
        body_(*BodyOf(node)),
        areas_(areas),
        world_from_node_(pose.matrix()),
        tick_(tick) {}

  std::optional<std::pair<glm::dvec3, glm::vec3>> Sample(sim::Random& random) override;

 private:
  const Record& node_;
  const Drawable& body_;
  const SurfaceAreas& areas_;
  const glm::dmat4 world_from_node_;
  const uint64_t tick_;
  std::vector<PosedPart> parts_;
};

}  // namespace scenecast::scene
