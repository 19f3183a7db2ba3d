// Buses as a scene, a camera or a view writes them.
#pragma once

#include <absl/status/status.h>

#include "scenecast/v1/sound.pb.h"
#include "server/base/limits/limits.h"
#include "server/components/sound/bus.h"

namespace scenecast::scene {

using BusOverrides = google::protobuf::Map<std::string, v1::Bus>;

absl::Status CheckBusName(const std::string& field, const std::string& name);
// Their number and their names. An error is on the field "buses".
absl::Status CheckBuses(const BusOverrides& buses, const Limits& limits);

// With `only_less`, a field counts only where it takes sound away.
void ApplyBusOverrides(const BusOverrides& overrides, bool only_less, Buses& buses);

}  // namespace scenecast::scene
