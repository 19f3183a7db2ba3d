#include "server/scene/lens.h"

#include "scenecast/v1/camera.pb.h"
#include "wire/errors.h"

namespace scenecast::scene {

absl::StatusOr<Lens> CompileLens(const v1::Camera& camera) {
  Lens lens;
  if (camera.has_fov_degrees()) lens.fov_degrees = camera.fov_degrees();
  if (camera.has_near()) lens.near = camera.near();
  if (camera.has_far()) lens.far = camera.far();
  // The renderer works in floats, where two nearly equal planes would be one.
  if (static_cast<float>(lens.far) <= static_cast<float>(lens.near)) {
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "far",
                            fmt::format("is {}; it must be above near, {}", lens.far, lens.near));
  }
  return lens;
}

}  // namespace scenecast::scene
