// A scene's last stored commits as revisions again, for its watches and for undo.
#pragma once

#include "server/history/segment_list.h"

namespace scenecast::scene {

// Gives `take` those after the revision `after` and up to `last`, in order, as far back as
// handover_history_seconds and max_handover_history_bytes allow. Volatile commits leave gaps, and
// so do assets that no longer load.
absl::Status ReplayRevisions(SegmentList& segments, uint64_t after, uint64_t last,
                             const Services& services,
                             const std::function<void(RevisionRef, UndoStep)>& take);

}  // namespace scenecast::scene
