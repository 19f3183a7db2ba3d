#include "server/assets/geometry/geometry_finisher.h"

#include <utility>

#include "wire/status/errors.h"

namespace scenecast::assets {

absl::StatusOr<GeometryRef> GeometryFinisher::Finish(Geometry geometry, bool flat,
                                                     bool normal_mapped) {
  const uint64_t targets = geometry.morph_targets.size();
  const uint64_t influences = geometry.influences_each();
  const uint64_t corners = geometry.indices.size();
  FinishOptions options{.flat = flat};
  if (normal_mapped)
    options.allow_mikktspace = [&](size_t added) {
      return AllowMikktspace(
          {.vertices = added, .influences = influences, .morph_targets = targets}, corners);
    };
  ASSIGN_OR_RETURN(GeometryRef finished, assets::Finish(std::move(geometry), options));
  const uint64_t more = (finished->texels_of_a_morph() - 1) * targets * finished->positions.size() *
                            sizeof(glm::vec3) +
                        finished->more_uvs.size() * sizeof(glm::vec4);
  if (more > 0) {
    ASSIGN_OR_RETURN(model_.leases.emplace_back(), services_.memory.Reserve(more));
  }
  return finished;
}

// The answer depends on the file and the limits alone, so that a model always looks the same.
absl::StatusOr<bool> GeometryFinisher::AllowMikktspace(const GeometrySize& added,
                                                       uint64_t corners) {
  // About ten seconds' work.
  constexpr uint64_t kMostMorphedCorners = 40'000'000;
  const uint64_t bytes = added_bytes_ + added.bytes();
  const uint64_t morphed = morphed_corners_ + corners * added.morph_targets;
  if (bytes > services_.limits.max_geometry_bytes / 4 || morphed > kMostMorphedCorners) {
    Warn(model_,
         "MikkTSpace's tangents would cost too much, so a normal map gets averaged ones; "
         "export the model with its tangents");
    return false;
  }
  added_bytes_ = bytes;
  morphed_corners_ = morphed;
  ASSIGN_OR_RETURN(model_.leases.emplace_back(), services_.memory.Reserve(added.bytes()));
  return true;
}

}  // namespace scenecast::assets
