// Lays panels over a finished picture, in linear light.
#pragma once

#include "server/overlay/button.h"
#include "server/overlay/panels.h"
#include "server/overlay/typesetter.h"

namespace scenecast::overlay {

// `depth` has each pixel's, with 0 for none, if any of the panels is tested against it. It stops
// once it has covered the picture 64 times over and set a great deal of text. Returns the buttons
// that it drew, with the top one last.
std::vector<Button> DrawPanels(std::span<const PlacedPanel> panels, std::span<const float> depth,
                               Typesetter& typesetter, image::Bitmap& picture);

// `color` is linear, with straight alpha.
void Cover(const glm::vec4& color, image::Bitmap& picture);
void CoverPixel(const glm::vec4& color, uint8_t* rgba);

// From colours that are multiplied by alpha in linear light. What only adds light gets the least
// alpha that can hold it.
void Straighten(image::Bitmap& picture);

}  // namespace scenecast::overlay
