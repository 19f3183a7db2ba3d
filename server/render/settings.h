// How a renderer is to work, as the server's flags give it.
#pragma once

#include <string>

#include "server/base/limits/limits.h"

namespace scenecast::render {

// A GPU composites overlays and converts to NV12 itself. For a software rasteriser the processor
// does that, and more of the culling, at less cost. Either path runs on any device.
enum class FramePath { kAuto, kGpu, kSoftware };

// How much of a view's frame is drawn when little has changed.
enum class Redraw { kCheapest, kPartial, kFull };

struct RendererSettings {
  // "auto", "gpu", "software" or a device's number.
  std::string device = "auto";
  FramePath path = FramePath::kAuto;
  Redraw redraw = Redraw::kCheapest;
  Limits limits;
};

}  // namespace scenecast::render
