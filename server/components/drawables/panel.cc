#include "server/components/drawables/panel.h"

#include "scenecast/v1/overlay.pb.h"
#include "server/model/values.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

constexpr size_t kLongestText = 4096;

absl::StatusOr<TextStyle> CompileText(const v1::Text& text, assets::AssetCache& cache) {
  if (text.content().size() > kLongestText) {
    return wire::FieldError(
        v1::REASON_OUT_OF_RANGE, "text.content",
        fmt::format("has {} bytes; it must have at most {}", text.content().size(), kLongestText));
  }
  TextStyle lettering{.content = text.content(),
                      .size = FIELD_OR(text, size, 16),
                      .color = COLOR_OR(text, color, 0xffffffff),
                      .outline = text.outline(),
                      .outline_color = COLOR_OR(text, outline_color, 0x000000ff),
                      .wrap_width = FIELD_OR(text, wrap_width, HUGE_VALF),
                      .font = assets::DefaultFont()};
  if (text.align() == v1::TEXT_ALIGN_LEFT) lettering.align = 0;
  if (text.align() == v1::TEXT_ALIGN_RIGHT) lettering.align = 1;
  if (text.has_font()) {
    ASSIGN_OR_RETURN(const assets::LoadedAsset loaded, cache.LoadFont(text.font()));
    lettering.font = loaded.font;
  }
  lettering.missing = assets::MissingGlyphsIn(lettering.content, lettering.font);
  return lettering;
}

// The fields that both components have.
template <typename Message>
absl::StatusOr<Panel> PanelOf(const Message& message, const glm::dvec2& pivot,
                              assets::AssetCache& cache) {
  Panel panel;
  panel.pivot = message.has_pivot() ? ToGlm(message.pivot()) : pivot;
  panel.offset = ToGlm(message.offset());
  panel.padding = message.padding();
  panel.background = COLOR_OR(message, background, 0);
  panel.corner_radius = message.corner_radius();
  ASSIGN_OR_RETURN(panel.text, CompileText(message.text(), cache));
  return panel;
}

}  // namespace

absl::StatusOr<Panel> CompileOverlay(const v1::Overlay& message, assets::AssetCache& cache) {
  ASSIGN_OR_RETURN(Panel panel, PanelOf(message, ToGlm(message.anchor()), cache));
  panel.anchor = ToGlm(message.anchor());
  if (message.has_size() || message.has_stretch()) panel.size = ToGlm(message.size());
  panel.stretch = ToGlm(message.stretch());
  panel.order = message.order();
  panel.button = message.button();
  if (message.has_image()) {
    ASSIGN_OR_RETURN(const assets::LoadedAsset loaded, cache.LoadImage(message.image()));
    panel.image = loaded.image;
  }
  return panel;
}

absl::StatusOr<Panel> CompileLabel(const v1::Label& message, assets::AssetCache& cache) {
  ASSIGN_OR_RETURN(Panel panel, PanelOf(message, {0.5, 1}, cache));
  panel.in_world = true;
  if (message.has_height()) panel.height = message.height();
  panel.depth_test = FIELD_OR(message, depth_test, true);
  return panel;
}

}  // namespace scenecast::scene
