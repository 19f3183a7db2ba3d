// The seat component.
#pragma once

#include "server/scene/record.h"

namespace scenecast::v1 {
class Seat;
}

namespace scenecast::scene {

// As in input.proto.
struct Seat : Part {
  std::string viewer;
  bool capture_pointer = false;

  Footprint footprint() const override { return {.fixture = true}; }
};

absl::StatusOr<Seat> CompileSeat(const v1::Seat& message);

}  // namespace scenecast::scene
