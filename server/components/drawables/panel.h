// The overlay and label components.
#pragma once

#include "server/model/record.h"

namespace scenecast::v1 {
class Label;
class Overlay;
}  // namespace scenecast::v1

namespace scenecast::scene {

// As in overlay.proto. Colours are linear, with straight alpha.
struct TextStyle {
  std::string content;
  float size = 16;
  glm::vec4 color{1};
  float outline = 0;
  glm::vec4 outline_color{0, 0, 0, 1};
  // From 0 for the left to 1 for the right.
  float align = 0.5;
  float wrap_width = HUGE_VALF;
  assets::FontRef font;
  // As MissingGlyphsIn gives them.
  std::string missing{};
};

inline constexpr Quantity kPanels{&Limits::max_overlays, "labels and overlays in the scene"};

struct Panel : Component {
  // It is a label.
  bool in_world = false;
  glm::vec2 anchor{0};
  glm::vec2 pivot{0};
  glm::vec2 offset{0};
  std::optional<glm::vec2> size;
  glm::vec2 stretch{0};
  float padding = 0;
  glm::vec4 background{0};
  float corner_radius = 0;
  assets::ImageRef image;
  TextStyle text;
  int32_t order = 0;
  bool button = false;
  std::optional<double> height;
  bool depth_test = false;

  Footprint footprint() const override { return {.fixture = true}; }
  void AddAmounts(const Record& /*record*/, Amounts& amounts) const override {
    amounts.Add(kPanels, 1);
  }
};

absl::StatusOr<Panel> CompileOverlay(const v1::Overlay& message, assets::AssetCache& cache);
absl::StatusOr<Panel> CompileLabel(const v1::Label& message, assets::AssetCache& cache);

}  // namespace scenecast::scene
