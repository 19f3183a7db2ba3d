// Panels as images, for a device to lay over its pictures. One that only moves is drawn once.
#pragma once

#include "server/overlay/panel_rasterizer.h"

namespace scenecast::overlay {

class PanelCache {
 public:
  struct Sprite {
    // Of what lies in the picture. Null if nothing does.
    assets::ImageRef image;
    // Its top left pixel.
    glm::uvec2 corner{0};
    std::optional<Button> button;
  };

  explicit PanelCache(Typesetter& typesetter) : typesetter_(typesetter) {}

  Sprite Of(const PlacedPanel& placed, image::Size picture);
  // Drops those that have not been asked for since the last call.
  void Trim();

 private:
  // Its scale and opacity, its size, and which part of it shows.
  using Key = std::tuple<std::shared_ptr<const scene::Panel>, float, float, std::array<int, 6>>;
  struct Entry {
    assets::ImageRef image;
    bool used = true;
  };

  Typesetter& typesetter_;
  std::map<Key, Entry> entries_;
  size_t bytes_ = 0;
};

}  // namespace scenecast::overlay
