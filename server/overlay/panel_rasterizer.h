// Lays out one panel, and draws its background, image and text.
#pragma once

#include "server/overlay/button.h"
#include "server/overlay/panels.h"
#include "server/overlay/typesetter.h"

namespace scenecast::overlay {

class PanelRasterizer {
 public:
  // In the picture's pixels, from the top left.
  struct Box {
    glm::ivec2 low{0};
    glm::ivec2 high{0};

    glm::ivec2 size() const { return glm::max(high - low, 0); }
  };

  // `placed` must outlive it.
  PanelRasterizer(const PlacedPanel& placed, image::Size picture, Typesetter& typesetter);

  const Box& box() const { return box_; }
  // All that it may cover of the picture. Text can reach beyond its box.
  Box Extent() const;
  // Nothing if it is none.
  std::optional<Button> AsButton() const;

  // `canvas` has the picture's pixels from `origin` on, and `depth` has those pixels' depths or is
  // empty. Returns the work that it took, in pixels.
  int64_t Draw(image::Bitmap& canvas, const glm::ivec2& origin, std::span<const float> depth) const;

 private:
  const PlacedPanel& placed_;
  const glm::ivec2 picture_{};
  // Null for none.
  std::shared_ptr<const TextMask> text_;
  Box box_;
  Box image_box_;
  Box text_box_;
};

}  // namespace scenecast::overlay
