// The seat component.
#pragma once

#include "server/model/record.h"

namespace scenecast::v1 {
class Seat;
}

namespace scenecast::scene {

// As in input.proto.
struct Seat : Component {
  std::string viewer;
  bool capture_pointer = false;

  Footprint footprint() const override { return {.fixture = true}; }
  absl::Status CheckNode(const Record& node) const override;
};

absl::StatusOr<Seat> CompileSeat(const v1::Seat& message);

}  // namespace scenecast::scene
