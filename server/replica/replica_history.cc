#include "server/replica/replica_history.h"

#include <atomic>

namespace scenecast::scene {

uint64_t ReplicaHistory::NewMoment() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

void ReplicaHistory::Note(const Replica& replica, const Delta& next, bool keep, Instant now) {
  const bool moves = replica.moving() && next.position.tick != replica.position().tick;
  if (next.changes.empty() && !moves) return;
  const uint64_t ended = std::exchange(moment_, NewMoment());
  if (!keep || next.everything) {
    steps_.clear();
    bytes_ = 0;
    return;
  }
  std::vector<RecordChange> changes = replica.ChangesBy(next);
  const uint64_t bytes = BytesOf(changes);
  steps_.push_back({ended, replica.position(), now, std::move(changes), bytes});
  bytes_ += bytes;
  Trim(now);
}

void ReplicaHistory::Trim(Instant now) {
  while (!steps_.empty() &&
         (bytes_ > limits_.max_pick_history_bytes ||
          now - steps_.front().ended > std::chrono::seconds(limits_.pick_history_seconds))) {
    bytes_ -= steps_.front().bytes;
    steps_.pop_front();
  }
}

std::optional<Delta> ReplicaHistory::DeltaTo(const Replica& replica, uint64_t moment) const {
  if (moment == moment_) return Delta{replica.position()};
  const auto first = std::ranges::find(steps_, moment, &Step::moment);
  if (first == steps_.end()) return std::nullopt;
  RecordTable records;
  for (auto step = first; step != steps_.end(); ++step) {
    for (const RecordChange& change : step->changes) records.try_emplace(change.key, change.before);
  }
  return Delta{first->position, false, {records.begin(), records.end()}};
}

}  // namespace scenecast::scene
