#include "server/history/history.h"

#include "server/history/replay.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {

History::History(WorkingState& state, Persistence& persistence)
    : state_(state), persistence_(persistence) {
  state.published.AddListener(*this);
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

absl::Status History::Replay(uint64_t after, uint64_t last,
                             const std::function<void(RevisionRef, UndoStep)>& take) const {
  if (!persistence_.durable()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto segments, SegmentList::Open(persistence_, published_, services_));
  return ReplayRevisions(*segments, after, last, services_, take);
}

absl::Status History::RecallRevisionsAfter(uint64_t revision) {
  const std::lock_guard recalling(recall_mutex_);
  if (revision >= recalled_after_ ||
      published_.position().revision - revision > services_.limits.retained_revisions)
    return absl::OkStatus();
  RecentRevisions earlier(services_.limits, services_.history_memory);
  RETURN_IF_ERROR(Replay(revision, recalled_after_, [&](RevisionRef made, UndoStep) {
    if (!earlier.all().empty() && earlier.all().back()->number() + 1 != made->number())
      earlier.DropUpTo(made->number());
    earlier.Add(std::move(made));
  }));
  recalled_after_ = revision;
  const std::deque<RevisionRef> recalled = earlier.all();
  earlier.DropUpTo(UINT64_MAX);
  const std::lock_guard lock(mutex_);
  recent_.Prepend(recalled, latest_);
  return absl::OkStatus();
}

absl::Status History::RecallUndo() {
  const std::lock_guard recalling(recall_mutex_);
  if (undo_known_after_ == 0) return absl::OkStatus();
  UndoStacks earlier(services_.limits, services_.history_memory);
  RETURN_IF_ERROR(Replay(0, undo_known_after_, [&](RevisionRef made, UndoStep step) {
    if (made->client != 0) earlier.Note(std::move(made), step);
  }));
  undo_known_after_ = 0;
  const std::lock_guard lock(state_.mutex);
  undo_.Prepend(earlier);
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> History::Purge() {
  const std::lock_guard recalling(recall_mutex_);
  uint64_t revision = 0;
  RETURN_IF_ERROR(persistence_.Purge([&] {
    revision = published_.position().revision;
    recalled_after_ = undo_known_after_ = 0;
    undo_.Trim(services_.now(), [](uint64_t) { return false; });
    const std::lock_guard lock(mutex_);
    recent_.DropUpTo(revision);
  }));
  return revision;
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
