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
    for (uint64_t next = std::max(path.points().back().tick + 1, oldest); next <= tick; ++next) {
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

void TrailRecorder::Write(uint64_t since, v1::StoredPiece& piece) const {
  for (const auto& [id, path] : paths_) {
    v1::StoredTrail& stored = *piece.add_trails();
    stored.set_node(id);
    stored.set_since(since);
    const std::vector<sim::TrailPath::Point>& points = path.points();
    stored.set_oldest(points.front().tick);
    for (auto point = std::ranges::lower_bound(points, since, {}, &sim::TrailPath::Point::tick);
         point != points.end(); ++point) {
      stored.add_ticks(point->tick);
      for (int axis = 0; axis < 3; ++axis) stored.add_positions(point->position[axis]);
      stored.add_jumped(point->jumped);
    }
  }
}

void TrailRecorder::Take(const v1::StoredPiece& piece, const Finder& find, uint64_t tick) {
  for (const v1::StoredTrail& stored : piece.trails()) {
    const auto found = paths_.find(stored.node());
    if (found == paths_.end() || stored.ticks().empty()) continue;
    std::vector<sim::TrailPath::Point> points;
    for (int i = 0; i < stored.ticks_size(); ++i) {
      const double* at = &stored.positions()[3 * i];
      points.push_back({stored.ticks(i), {at[0], at[1], at[2]}, stored.jumped(i)});
    }
    found->second.ReplaceFrom(stored.since(), points);
    found->second.StartAt(stored.oldest());
  }
  tick_ = 0;
  CatchUp(find, tick);
}

}  // namespace scenecast::scene
