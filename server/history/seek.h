// Finds a moment in a scene's stored history.
#pragma once

#include "server/history/segment_list.h"

namespace scenecast::scene {

// The last state that was stored at or before a moment.
struct FoundMoment {
  // It has records, a head and a simulation, and nothing else.
  SceneState state;
  // The moment's. The clock has yet to be run up to it.
  uint64_t tick = 0;
  // Later moments of the revision, up to this tick, go on from the same state.
  uint64_t same_state_until = 0;
};

// An error is on the field `moment`.
absl::StatusOr<FoundMoment> Seek(SegmentList& segments, const v1::Moment& moment,
                                 const Services& services);

}  // namespace scenecast::scene
