// Finishes a camera's picture on the processor, once it has been read back.
#pragma once

#include "server/overlay/typesetter.h"
#include "server/render/filament/gl/readback_ring.h"
#include "server/render/passes/view_image.h"

namespace scenecast::render {

// The pixels of a ViewImage's targets, in rows from the top. Those of a null one are empty.
struct Readback {
  std::vector<uint8_t> rgba;
  std::vector<float> depth;
  std::vector<glm::vec2> identities;
};

std::vector<ReadbackRing::Read> ReadsOf(const ViewImage& image, Readback& pixels);

// It takes the colours, and scales the rest up to the pane's size. It needs nothing of the scene.
image::Bitmap FinishPane(const ViewImage& image, Readback& pixels, bool transparent,
                         overlay::Typesetter& typesetter,
                         const std::function<void(image::Bitmap&)>& draw_under_labels = {});

}  // namespace scenecast::render
