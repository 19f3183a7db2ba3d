#include "server/render/history_feed.h"

namespace scenecast::render {

bool HistoryFeed::Seek(const scene::Replica& replica, const scene::ReplicaHistory& history,
                       uint64_t moment) {
  const std::optional<scene::Delta> back = history.DeltaTo(replica, moment);
  if (!back) return false;
  // Only what has changed since either moment can differ between the two.
  scene::RecordTable wanted(back->changes.begin(), back->changes.end());
  if (const std::optional<scene::Delta> since = history.DeltaTo(replica, moment_)) {
    for (const auto& entry : since->changes)
      wanted.try_emplace(entry.first, replica.RecordOf(entry.first));
  } else {
    for (auto& [key, record] : replica.AllRecords())
      wanted.try_emplace(std::move(key), std::move(record));
    for (const auto& entry : records_) wanted.try_emplace(entry.first, nullptr);
  }
  for (const auto& [key, record] : wanted) {
    if (std::exchange(records_[key], record) != record) next_.changes.emplace_back(key, record);
    if (record == nullptr) records_.erase(key);
  }
  next_.position = back->position;
  moment_ = moment;
  last_used_ = SteadyNow();
  return true;
}

std::function<scene::Delta()> HistoryFeed::Follow() {
  next_ = {next_.position, /*everything=*/true, {records_.begin(), records_.end()}};
  return [this] { return std::exchange(next_, {next_.position}); };
}

bool HistoryFeed::open() const {
  return live_->open() && live_->observed() && SteadyNow() < last_used_ + std::chrono::minutes(1);
}

}  // namespace scenecast::render
