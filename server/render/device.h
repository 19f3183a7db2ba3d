// The device that renders.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace scenecast::render {

struct DeviceInfo {
  // Among the EGL devices.
  int number = 0;
  // As its driver gives it, with the driver's version.
  std::string name;
  // False for a software rasteriser.
  bool gpu = false;
  // Of a pixel.
  int most_samples = 1;
  // Of the card, if its driver tells. Otherwise 0.
  uint64_t memory_bytes = 0;
  // What its encoders are opened by, where EGL tells: a file in /dev/dri, and CUDA's number for it.
  std::string render_node;
  std::optional<int> cuda_device;
};

// Those that open.
std::vector<DeviceInfo> ListGpus();

}  // namespace scenecast::render
