#include "server/components/drawables/ground_shadow.h"

#include "scenecast/v1/ground_shadow.pb.h"
#include "server/components/drawables/drawable.h"
#include "server/model/values.h"
#include "wire/status/errors.h"

namespace scenecast::scene {

ShadowStyle ShadowStyle::Over(const ShadowStyle& fallback) const {
  const auto either = [&](auto field) { return this->*field ? this->*field : fallback.*field; };
  return {either(&ShadowStyle::floor),      either(&ShadowStyle::normal),
          either(&ShadowStyle::opacity),    either(&ShadowStyle::scale),
          either(&ShadowStyle::aim),        either(&ShadowStyle::offset),
          either(&ShadowStyle::stretch),    either(&ShadowStyle::fade_height),
          either(&ShadowStyle::silhouette), either(&ShadowStyle::softness),
          either(&ShadowStyle::resolution), enabled};
}

std::optional<ShadowStyle> ShadowStyleOf(const Record& node,
                                         const std::optional<ShadowStyle>& fallback) {
  const auto* own = node.Find<GroundShadow>();
  std::optional<ShadowStyle> style =
      own == nullptr ? fallback : own->style.Over(fallback.value_or(ShadowStyle()));
  return style && style->enabled ? style : std::nullopt;
}

absl::Status GroundShadow::CheckNode(const Record& node) const {
  for (const auto& component : node.components) {
    const auto* drawable = dynamic_cast<const Drawable*>(component.get());
    if (drawable != nullptr && drawable->type != Drawable::Type::kDecal) return absl::OkStatus();
  }
  return wire::FieldError(v1::REASON_MISSING_COMPONENT, "node.ground_shadow",
                          "is set, but the node has no mesh, model or billboard to cast it");
}

absl::StatusOr<GroundShadow> CompileGroundShadow(const v1::GroundShadow& message) {
  using Floor = ShadowStyle::Floor;
  GroundShadow shadow;
  ShadowStyle& style = shadow.style;
  if (message.has_ground_y()) style.floor = Floor{Floor::Kind::kHeight, {0, message.ground_y(), 0}};
  if (message.has_ground_point())
    style.floor = Floor{Floor::Kind::kPoint, ToGlm(message.ground_point())};
  if (message.has_drape()) style.floor = Floor{};
  if (message.drape().has_layer_mask()) style.floor->layer_mask = message.drape().layer_mask();
  if (message.has_ground_normal()) style.normal = Normalized(ToGlm(message.ground_normal()));
  if (message.has_ground_y() && style.normal && std::abs(style.normal->y) < kSteepestHeightFloor) {
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "ground_normal",
                            "is over 75 degrees from level; name so steep a floor by ground_point, "
                            "not ground_y");
  }
  if (message.has_opacity()) style.opacity = message.opacity();
  if (message.has_scale()) style.scale = message.scale();
  if (message.has_direction()) style.aim = ShadowStyle::Aim{Normalized(ToGlm(message.direction()))};
  if (message.has_light()) style.aim = ShadowStyle::Aim{.light = message.light()};
  if (message.has_offset()) style.offset = message.offset();
  if (message.has_stretch()) style.stretch = message.stretch();
  if (message.has_fade_height()) style.fade_height = message.fade_height();
  if (message.shape() != v1::GROUND_SHADOW_SHAPE_UNSPECIFIED)
    style.silhouette = message.shape() == v1::GROUND_SHADOW_SHAPE_SILHOUETTE;
  if (message.has_softness()) style.softness = message.softness();
  if (message.has_resolution()) style.resolution = message.resolution();
  style.enabled = !message.has_enabled() || message.enabled();
  return shadow;
}

}  // namespace scenecast::scene
