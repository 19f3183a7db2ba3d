#include "server/scene/trail_recorder.h"

#include "server/scene/placement.h"
#include "server/scene/trail.h"
#include "server/sim/glide.h"

namespace scenecast::scene {
namespace {

// A node, and then its ancestors.
using Lineage = std::vector<const Record*>;

Lineage LineageOf(const RecordTable& records, const std::string& id) {
  Lineage lineage;
  for (const std::string* next = &id; !next->empty();
       next = &lineage.back()->core<Placement>().parent()) {
    lineage.push_back(records.at(Key{Kind::kNode, *next}).get());
  }
  return lineage;
}

// It multiplies in the order that Replica does, so that the two agree to the bit.
glm::dvec3 PositionAt(const Lineage& lineage, uint64_t tick) {
  glm::dmat4 world = PoseAt(*lineage.back(), tick).matrix();
  for (size_t i = lineage.size() - 1; i-- > 0;) world = world * PoseAt(*lineage[i], tick).matrix();
  return world[3];
}

bool MovesAfter(const Lineage& lineage, uint64_t tick) {
  return std::ranges::any_of(lineage, [&](const Record* node) {
    return node->glide != nullptr && node->glide->MovesAfter(static_cast<double>(tick));
  });
}

}  // namespace

void TrailRecorder::CatchUp(const RecordTable& records, uint64_t tick) {
  if (tick <= tick_) return;
  for (auto& [id, path] : paths_) {
    const Lineage lineage = LineageOf(records, id);
    const Trail& trail = *lineage.front()->Find<Trail>();
    const uint64_t oldest = tick - std::min(tick, trail.whole_ticks());
    for (uint64_t next = std::max(tick_ + 1, oldest); next <= tick; ++next) {
      const glm::dvec3 position = PositionAt(lineage, next);
      path.Add(next, position, trail.jump_distance);
      if (next < tick && !MovesAfter(lineage, next)) {
        path.Add(tick, position, trail.jump_distance);
        break;
      }
    }
    path.StartAt(oldest);
  }
  tick_ = tick;
}

void TrailRecorder::NoteChange(const RecordTable& records, const Key& key, uint64_t revision) {
  if (key.kind != Kind::kNode) return;
  const auto found = records.find(key);
  const Trail* trail = found == records.end() ? nullptr : found->second->Find<Trail>();
  // A node that was deleted and made again starts a new trail.
  if (trail == nullptr || found->second->history.created() == revision) paths_.erase(key.id);
  if (trail == nullptr || paths_.contains(key.id)) return;
  paths_[key.id].Add(tick_, PositionAt(LineageOf(records, key.id), tick_), trail->jump_distance);
}

}  // namespace scenecast::scene
