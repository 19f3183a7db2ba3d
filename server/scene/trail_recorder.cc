#include "server/scene/trail_recorder.h"

#include "server/scene/lineage.h"
#include "server/scene/trail.h"

namespace scenecast::scene {

void TrailRecorder::CatchUp(const Finder& find, uint64_t tick) {
  if (tick <= tick_) return;
  for (auto& [id, path] : paths_) {
    const Lineage lineage(find, id);
    const Trail& trail = *lineage.node().Find<Trail>();
    const uint64_t oldest = tick - std::min(tick, trail.whole_ticks());
    for (uint64_t next = std::max(tick_ + 1, oldest); next <= tick; ++next) {
      const glm::dvec3 position = lineage.PoseAt(next).position;
      path.Add(next, position, trail.jump_distance);
      if (next < tick && !lineage.MovesAfter(next)) {
        path.Add(tick, position, trail.jump_distance);
        break;
      }
    }
    path.StartAt(oldest);
  }
  tick_ = tick;
}

void TrailRecorder::NoteChange(const Finder& find, const Key& key, uint64_t revision) {
  if (key.kind != Kind::kNode) return;
  const RecordRef node = find(key);
  const Trail* trail = node == nullptr ? nullptr : node->Find<Trail>();
  // A node that was deleted and made again starts a new trail.
  if (trail == nullptr || node->history.created() == revision) paths_.erase(key.id);
  if (trail == nullptr || paths_.contains(key.id)) return;
  paths_[key.id].Add(tick_, Lineage(find, key.id).PoseAt(tick_).position, trail->jump_distance);
}

}  // namespace scenecast::scene
