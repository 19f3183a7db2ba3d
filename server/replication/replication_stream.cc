#include "server/replication/replication_stream.h"

namespace scenecast::scene {
namespace {

constexpr size_t kMostApart = 8;

}  // namespace

void ReplicationStream::Add(ReplicationStep step) {
  const std::lock_guard lock(mutex_);
  // One commit may be of any size.
  const bool counts = steps_.size() >= kMostApart;
  if (counts) bytes_ += step.simulation.changes.ByteSizeLong();
  for (const RevisionRef& revision : step.revisions) bytes_ += counts ? revision->bytes : 0;
  if (bytes_ > most_bytes_) {
    steps_.clear();
  } else if (!counts) {
    steps_.push_back(std::move(step));
  } else {
    ReplicationStep& last = steps_.back();
    last.revisions.insert(last.revisions.end(), step.revisions.begin(), step.revisions.end());
    last.simulation.changes.MergeFrom(step.simulation.changes);
    last.reached = step.reached;
    last.timestamp = step.timestamp;
    last.simulation.bodies = std::move(step.simulation.bodies);
    last.assets.insert(last.assets.end(), step.assets.begin(), step.assets.end());
  }
  woken_ = true;
  wake_.notify_one();
}

void ReplicationStream::Wait(Seconds most) {
  std::unique_lock lock(mutex_);
  wake_.wait_for(lock, most, [&] { return woken_; });
  woken_ = false;
}

void ReplicationStream::Wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  wake_.notify_one();
}

std::optional<std::vector<ReplicationStep>> ReplicationStream::Take() {
  const std::lock_guard lock(mutex_);
  if (bytes_ > most_bytes_) return std::nullopt;
  bytes_ = 0;
  return std::exchange(steps_, {});
}

}  // namespace scenecast::scene
