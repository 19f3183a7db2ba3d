#include "server/history/history.h"

namespace scenecast::scene {

History::History(const Services& services, PublishedState& published)
    : published_(published),
      undo_(services.limits, services.history_memory),
      recent_(services.limits, services.history_memory) {
  published.AddListener(*this);
}

std::optional<std::vector<RevisionRef>> History::RevisionsAfter(uint64_t revision, size_t most,
                                                                Seconds wait) const {
  std::unique_lock lock(mutex_);
  added_.wait_for(lock, wait, [&] { return latest_ != revision; });
  return recent_.After(revision, latest_, most);
}

std::optional<ReplacedAsset> History::OldestReplacedAsset() const {
  std::vector<RevisionRef> revisions = undo_.Kept();
  std::unique_lock lock(mutex_);
  revisions.insert(revisions.end(), recent_.all().begin(), recent_.all().end());
  lock.unlock();
  // Most scenes have replaced none, and need no snapshot.
  return OldestReplaced(revisions, {}) ? OldestReplaced(revisions, published_.Snapshot().changes)
                                       : std::nullopt;
}

void History::ForgetAsset(const std::string& digest) {
  undo_.Forget(digest);
  std::unique_lock lock(mutex_);
  const std::deque<RevisionRef> recent = recent_.all();
  lock.unlock();
  const auto last = std::find_if(recent.rbegin(), recent.rend(), [&](const RevisionRef& revision) {
    return HoldsAsset(*revision, digest);
  });
  if (last == recent.rend()) return;
  lock.lock();
  recent_.DropUpTo((*last)->number());
  lock.unlock();
}

void History::Restore(const std::vector<RevisionRef>& revisions) {
  const std::lock_guard lock(mutex_);
  for (const RevisionRef& revision : revisions) recent_.Add(revision);
}

std::vector<RevisionRef> History::Trim(Instant now) {
  const std::lock_guard lock(mutex_);
  return recent_.Trim(now);
}

void History::OnPublish(const Publication& publication) {
  const std::lock_guard lock(mutex_);
  latest_ = publication.reached.revision;
  // Watches go to the leader.
  if (publication.revision != nullptr && !publication.replicated)
    dropped_ = recent_.Add(publication.revision);
}

void History::AfterPublish(const Publication& publication) {
  if (publication.revision == nullptr) return;
  added_.notify_all();
  dropped_.clear();
  if (publication.revision->client != 0) undo_.Note(publication.revision, publication.undo_step);
}

}  // namespace scenecast::scene
