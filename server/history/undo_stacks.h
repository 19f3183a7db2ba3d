// What each client of a scene can undo and redo.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "server/transaction/operation_context.h"
#include "server/transaction/revision.h"

namespace scenecast::scene {

// Use it under the scene's commit lock. Only Kept and Forget need none.
class UndoStacks final : public UndoSource {
 public:
  UndoStacks(const Limits& limits, MemoryBudget* memory) : limits_(limits), account_(memory) {}

  RevisionRef Top(uint64_t client, bool redo) const override;
  bool CanSkip(uint64_t client, bool redo) const override;
  bool Made(uint64_t client, uint64_t revision) const override;

  void Note(RevisionRef revision, UndoStep step);
  // Takes over the steps that came before all of its own. Those must have no undo or redo.
  void Prepend(UndoStacks& earlier);
  // Drops what is too old, and the stacks of the clients that have ended.
  void Trim(Instant now, const std::function<bool(uint64_t)>& is_live);

  std::vector<RevisionRef> Kept() const;
  // Drops the steps that hold an asset.
  void Forget(const std::string& digest);

 private:
  // Numbers of revisions, rising. Those of the stacks may since have been dropped, oldest first.
  struct Stacks {
    std::deque<uint64_t> undo;
    std::deque<uint64_t> redo;
    std::deque<uint64_t> made;
  };

  struct Step {
    RevisionRef revision;
    uint64_t bytes = 0;
  };

  // Takes the client's latest step off its stack, and gives one that has both. Where they cannot be
  // merged, it gives `revision`.
  RevisionRef MergeWithTop(const RevisionRef& revision, Stacks& stacks);
  void Drop(uint64_t number);

  const Limits& limits_;
  std::map<uint64_t, Stacks> clients_;
  // It guards the rest.
  mutable std::mutex mutex_;
  MemoryBudget::Account account_;
  std::map<uint64_t, Step> kept_;
  uint64_t bytes_ = 0;
};

}  // namespace scenecast::scene
