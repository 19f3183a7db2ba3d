// Sensor cameras and rays from Python, beside MuJoCo. sensors.py does the timing.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json.hpp>

namespace scenecast::bench {

struct SensorOptions {
  // The path of panda.urdf, in example-robot-data.
  std::string panda;
  std::string device{};
  int rounds = 10;
  int storeys = 10;
};

absl::StatusOr<nlohmann::ordered_json> MeasureSensors(const SensorOptions& options);

}  // namespace scenecast::bench
