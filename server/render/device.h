// The device that renders.
#pragma once

#include <string>

namespace scenecast::render {

struct DeviceInfo {
  // As its driver gives it, with the driver's version.
  std::string name;
  // False for a software rasteriser.
  bool gpu = false;
  // Of a pixel.
  int most_samples = 1;
};

}  // namespace scenecast::render
