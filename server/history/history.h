// A scene's recent revisions, for its watches and for undo.
#pragma once

#include "server/history/recent_revisions.h"
#include "server/history/replaced_assets.h"
#include "server/history/undo_stacks.h"
#include "server/persistence/persistence.h"

namespace scenecast::scene {

class History final : public PublishListener {
 public:
  // It listens to what `state` publishes.
  History(WorkingState& state, Persistence& persistence);

  const PublishedState& published() const { return published_; }

  // Any thread may call these three, even in the middle of a commit.
  // As RecentRevisions::After. It waits up to `wait` for there to be one.
  std::optional<std::vector<RevisionRef>> RevisionsAfter(uint64_t revision, size_t most,
                                                         Seconds wait) const;
  // The asset that only watches and undo keep, and that was replaced longest ago.
  std::optional<ReplacedAsset> OldestReplacedAsset() const;
  // Drops the undo steps and the revisions that keep it.
  void ForgetAsset(const std::string& digest);

  // Any thread may call these three, without the commit lock. The first two read back what came
  // before the scene was loaded: the revisions after that one, and the clients' undo stacks.
  absl::Status RecallRevisionsAfter(uint64_t revision);
  absl::Status RecallUndo();
  // Deletes all of history, here and in the store. It returns the revision that is left.
  absl::StatusOr<uint64_t> Purge();

  // The rest need the scene's commit lock.
  UndoStacks& undo() { return undo_; }
  // For a scene that was loaded at that revision, before it is shared.
  void NoteLoaded(uint64_t revision) { recalled_after_ = undo_known_after_ = revision; }
  // Returns the revisions that are too old, to be freed outside that lock.
  std::vector<RevisionRef> Trim(Instant now);

  void OnPublish(const Publication& publication) override;
  void AfterPublish(const Publication& publication) override;

 private:
  absl::Status Replay(uint64_t after, uint64_t last,
                      const std::function<void(RevisionRef, UndoStep)>& take) const;

  WorkingState& state_;
  const PublishedState& published_ = state_.published;
  const Services& services_ = state_.services;
  Persistence& persistence_;
  UndoStacks undo_{services_.limits, services_.history_memory};
  // Taken before the commit lock. It guards the next two, up to which the store has yet to be read.
  std::mutex recall_mutex_;
  uint64_t recalled_after_ = 0;
  uint64_t undo_known_after_ = 0;
  // From OnPublish to AfterPublish, so that no reader waits while they are freed.
  std::vector<RevisionRef> dropped_;

  mutable std::mutex mutex_;
  mutable std::condition_variable added_;
  RecentRevisions recent_{services_.limits, services_.history_memory};
  uint64_t latest_ = 0;
};

}  // namespace scenecast::scene
