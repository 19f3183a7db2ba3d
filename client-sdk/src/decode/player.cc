#include <scenecast/player.h>

#include "wire/status/status_macros.h"

namespace scenecast {

absl::Status Player::Take(Packet packet) {
  bytes_received_ += packet.data.size();
  ASSIGN_OR_RETURN(latest_, decoder_.Decode(std::move(packet)));
  return absl::OkStatus();
}

absl::StatusOr<Frame> Player::Next(Timeout timeout) {
  // Only those that wait now, or a server that outruns the decoder would keep us here.
  for (size_t left = std::max<size_t>(view_.waiting(), unseen_ ? 0 : 1); left > 0; --left) {
    ASSIGN_OR_RETURN(Packet packet, view_.Next(timeout));
    RETURN_IF_ERROR(Take(std::move(packet)));
    unseen_ = true;
  }
  unseen_ = false;
  return *latest_;
}

absl::StatusOr<Frame> Player::WaitFor(const Position& position, Timeout timeout) {
  RETURN_IF_ERROR(view_.WaitFor(
      position, [&](Packet packet) { return Take(std::move(packet)); }, timeout));
  if (!latest_)
    return absl::FailedPreconditionError("the view's packets were taken without the player");
  unseen_ = false;
  return *latest_;
}

}  // namespace scenecast
