// A scene's recent revisions, for its watches and for undo.
#pragma once

#include "server/history/recent_revisions.h"
#include "server/history/replaced_assets.h"
#include "server/history/undo_stacks.h"
#include "server/state/published_state.h"

namespace scenecast::scene {

class History final : public PublishListener {
 public:
  // It listens to `published`.
  History(const Services& services, PublishedState& published);

  const PublishedState& published() const { return published_; }

  // Any thread may call these three, even in the middle of a commit.
  // As RecentRevisions::After. It waits up to `wait` for there to be one.
  std::optional<std::vector<RevisionRef>> RevisionsAfter(uint64_t revision, size_t most,
                                                         Seconds wait) const;
  // The asset that only watches and undo keep, and that was replaced longest ago.
  std::optional<ReplacedAsset> OldestReplacedAsset() const;
  // Drops the undo steps and the revisions that keep it.
  void ForgetAsset(const std::string& digest);

  // The rest need the scene's commit lock.
  UndoStacks& undo() { return undo_; }
  // For a loaded scene: the last revisions that led to it.
  void Restore(const std::vector<RevisionRef>& revisions);
  // Returns the revisions that are too old, to be freed outside that lock.
  std::vector<RevisionRef> Trim(Instant now);

  void OnPublish(const Publication& publication) override;
  void AfterPublish(const Publication& publication) override;

 private:
  const PublishedState& published_;
  UndoStacks undo_;
  // From OnPublish to AfterPublish, so that no reader waits while they are freed.
  std::vector<RevisionRef> dropped_;

  mutable std::mutex mutex_;
  mutable std::condition_variable added_;
  RecentRevisions recent_;
  uint64_t latest_ = 0;
};

}  // namespace scenecast::scene
