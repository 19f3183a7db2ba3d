// Checks the varying settings of an emitter, and turns them into curves.
#pragma once

#include <absl/status/statusor.h>

#include "scenecast/v1/amount.pb.h"
#include "server/sim/curve.h"

namespace scenecast::scene {

// An error names the field inside the message.
absl::StatusOr<sim::Curve> CompileAmount(const v1::Amount& amount);
absl::StatusOr<sim::ColorCurve> CompileColors(const v1::Colors& colors);

}  // namespace scenecast::scene
