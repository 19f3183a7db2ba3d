#include "server/components/cameras/seat.h"

#include "scenecast/v1/input.pb.h"
#include "server/model/values.h"
#include "wire/status/errors.h"

namespace scenecast::scene {

absl::Status Seat::CheckNode(const Record& node) const {
  if (node.HasComponent("camera")) return absl::OkStatus();
  return wire::FieldError(v1::REASON_MISSING_COMPONENT, "node.seat",
                          "is set, but the node has no camera");
}

absl::StatusOr<Seat> CompileSeat(const v1::Seat& message) {
  if (message.viewer().empty()) return Required("viewer");
  Seat seat;
  seat.viewer = message.viewer();
  seat.capture_pointer = message.capture_pointer();
  return seat;
}

}  // namespace scenecast::scene
