// Keeps the paths of a scene's trails. They belong to the scene and not to a renderer, so that they
// are the same whoever looks, and however often.
#pragma once

#include "scenecast/v1/stored.pb.h"
#include "server/simulation/delta.h"
#include "server/transaction/revision.h"

namespace scenecast::scene {

// Not thread-safe. Nothing runs on a tick: the recorder catches up before the records change, and
// before its paths are read. Only while bodies move does it catch up at each tick.
class TrailRecorder {
 public:
  // The records are as they have been since the last call.
  void CatchUp(const Finder& find, uint64_t tick);
  // Call it for each changed record, once `find` has the whole commit. True if a path began or
  // ended.
  bool NoteChange(const Finder& find, const RecordChange& change, uint64_t revision);
  uint64_t tick() const { return tick_; }

  // The points from the tick `since` on.
  void Write(uint64_t since, v1::StoredPiece& piece) const;
  // For those of the piece's trails that it has. Then it catches up with `tick` again.
  void Take(const v1::StoredPiece& piece, const Finder& find, uint64_t tick);

  const TrailPaths& paths() const { return paths_; }

 private:
  uint64_t tick_ = 0;
  TrailPaths paths_;
};

}  // namespace scenecast::scene
