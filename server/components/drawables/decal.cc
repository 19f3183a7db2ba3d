#include "server/components/drawables/decal.h"

#include <fmt/core.h>

#include "scenecast/v1/decal.pb.h"
#include "server/assets/geometry/shapes.h"
#include "server/model/values.h"
#include "wire/status/errors.h"

namespace scenecast::scene {

absl::StatusOr<Decal> CompileDecal(const v1::Decal& message) {
  Decal decal;
  decal.type = Drawable::Type::kDecal;
  decal.model = assets::UnitBox();
  decal.TakeCommonFields(message);
  if (message.has_size()) decal.size = ToGlm(message.size());
  const float end = message.has_fade_end_degrees() ? message.fade_end_degrees()
                                                   : std::max(85.0F, message.fade_start_degrees());
  const float start =
      message.has_fade_start_degrees() ? message.fade_start_degrees() : std::min(60.0F, end);
  if (start > end) {
    return wire::FieldError(
        v1::REASON_OUT_OF_RANGE, "fade_end_degrees",
        fmt::format("is {}; it must be at least fade_start_degrees, {}", end, start));
  }
  decal.fade_start = glm::radians(start);
  decal.fade_end = glm::radians(end);
  decal.order = static_cast<int16_t>(message.order());
  if (message.has_layer_mask()) decal.layer_mask = message.layer_mask();
  return decal;
}

}  // namespace scenecast::scene
