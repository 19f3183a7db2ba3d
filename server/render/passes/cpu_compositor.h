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
  SurfaceImage surfaces;
};

// `pixels` gets one for each face. Without `color`, only what a sensor needs is read.
std::vector<ReadbackRing::Read> ReadsOf(const CameraImage& image, std::vector<Readback>& pixels,
                                        bool color = true);

// The first is called with a face's picture before its labels are drawn, and the second after.
struct FaceMarks {
  std::function<void(const Readback&, image::Bitmap&)> under_labels;
  std::function<void(const ViewImage&, image::Bitmap&)> on_top;
};

// The camera's finished picture, with the size of its pane.
image::Bitmap FinishPane(const CameraImage& image, std::vector<Readback>& pixels, bool transparent,
                         overlay::Typesetter& typesetter, const FaceMarks& marks = {});

SurfaceImage SurfacesOf(const CameraImage& image, std::vector<Readback>& pixels);

}  // namespace scenecast::render
