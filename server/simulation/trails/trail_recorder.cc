#include "server/simulation/trails/trail_recorder.h"

#include "server/components/drawables/trail.h"
#include "server/components/node/ancestor_chain.h"

namespace scenecast::scene {

void TrailRecorder::CatchUp(const Finder& find, uint64_t tick) {
  if (tick <= tick_) return;
  for (auto& [id, path] : paths_) {
    const AncestorChain chain(find, id);
    const Trail& trail = *chain.node().Find<Trail>();
    const uint64_t oldest = tick - std::min(tick, trail.whole_ticks());
    for (uint64_t next = std::max(tick_ + 1, oldest); next <= tick; ++next) {
      const glm::dvec3 position = chain.PoseAt(next).position;
      path.Add(next, position, trail.jump_distance);
      if (next < tick && !chain.MovesAfter(next)) {
        path.Add(tick, position, trail.jump_distance);
        break;
      }
    }
    path.StartAt(oldest);
  }
  tick_ = tick;
}

bool TrailRecorder::NoteChange(const Finder& find, const RecordChange& change, uint64_t revision) {
  if (change.key.kind != Kind::kNode) return false;
  const std::string& id = change.key.id;
  const Trail* trail = change.after == nullptr ? nullptr : change.after->Find<Trail>();
  // A node that was deleted and made again starts a new trail.
  const bool ended =
      (trail == nullptr || change.after->history.created() == revision) && paths_.erase(id) > 0;
  if (trail == nullptr || paths_.contains(id)) return ended;
  paths_[id].Add(tick_, AncestorChain(find, id).PoseAt(tick_).position, trail->jump_distance);
  return true;
}

}  // namespace scenecast::scene
