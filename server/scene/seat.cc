#include "server/scene/seat.h"

#include "scenecast/v1/input.pb.h"
#include "server/scene/values.h"

namespace scenecast::scene {

absl::StatusOr<Seat> CompileSeat(const v1::Seat& message) {
  if (message.viewer().empty()) return Required("viewer");
  Seat seat;
  seat.viewer = message.viewer();
  seat.capture_pointer = message.capture_pointer();
  return seat;
}

}  // namespace scenecast::scene
