// Waiting for a view to show a change.
#pragma once

#include "tests/support/live_server.h"

namespace scenecast::test {

// Sends the change, and returns the first frame that includes it.
inline Packet FrameAfter(View& view, const ViewChange& change) {
  const uint64_t sequence = Must(view.Update(change));
  Packet packet = Must(view.Next());
  while (packet.input_sequence < sequence) packet = Must(view.Next());
  return packet;
}

}  // namespace scenecast::test
