#include "server/components/drawables/decal.h"

#include <fmt/core.h>

#include "scenecast/v1/decal.pb.h"
#include "server/assets/geometry/shapes.h"
#include "server/components/node/placement.h"
#include "server/model/values.h"
#include "wire/status/errors.h"

namespace scenecast::scene {

absl::Status Decal::CheckNode(const Record& node) const {
  if (!stick || (!node.core<Placement>().parent().empty() && !node.HasComponent("instances")))
    return absl::OkStatus();
  return wire::FieldError(v1::REASON_INVALID_VALUE, "node.decal.stick",
                          "is set; the node must have a parent to stick to, and no instances");
}

absl::StatusOr<Decal> CompileDecal(const v1::Decal& message) {
  Decal decal;
  decal.type = Drawable::Type::kDecal;
  decal.model = assets::UnitBox();
  decal.TakeCommonFields(message);
  decal.upright = UpAxis::Of(message.upright());
  if (message.has_size()) decal.size = glm::abs(decal.upright.ToUpright(ToGlm(message.size())));
  decal.stick = message.stick();
  decal.channels = (FIELD_OR(message, color, true) ? kDecalColor : 0) |
                   (message.normals() ? kDecalNormals : 0) |
                   (message.roughness() ? kDecalRoughness : 0);
  if (decal.channels == 0) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "color",
                            "is false, so the decal does nothing; set normals or roughness");
  }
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
