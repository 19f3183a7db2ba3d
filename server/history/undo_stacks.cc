#include "server/history/undo_stacks.h"

#include "server/history/replaced_assets.h"

namespace scenecast::scene {

RevisionRef UndoStacks::Top(uint64_t client, bool redo) const {
  if (!CanSkip(client, redo)) return nullptr;
  const Stacks& stacks = clients_.at(client);
  const std::lock_guard lock(mutex_);
  const auto found = kept_.find((redo ? stacks.redo : stacks.undo).back());
  return found == kept_.end() ? nullptr : found->second.revision;
}

bool UndoStacks::CanSkip(uint64_t client, bool redo) const {
  const auto stacks = clients_.find(client);
  return stacks != clients_.end() && !(redo ? stacks->second.redo : stacks->second.undo).empty();
}

bool UndoStacks::Made(uint64_t client, uint64_t revision) const {
  return std::ranges::binary_search(clients_.at(client).made, revision);
}

RevisionRef UndoStacks::MergeWithTop(const RevisionRef& revision, Stacks& stacks) {
  const RevisionRef top = Top(revision->client, /*redo=*/false);
  if (top == nullptr || top->number() != stacks.made.back()) return revision;
  absl::flat_hash_map<Key, const Record*> left;
  for (const RecordChange& change : top->changes) left[change.key] = change.after.get();
  for (const RecordChange& change : revision->changes) {
    // The merged step would take back what came between them too.
    if (const auto found = left.find(change.key);
        found != left.end() && found->second != change.before.get())
      return revision;
  }
  auto merged = std::make_shared<Revision>(*revision);
  merged->changes = Merged({top, revision});
  merged->bytes = BytesOf(merged->changes);
  const std::lock_guard lock(mutex_);
  Drop(top->number());
  stacks.undo.pop_back();
  return merged;
}

void UndoStacks::Note(RevisionRef revision, UndoStep step) {
  Stacks& stacks = clients_[revision->client];
  if (step == UndoStep::kMergedEdit) {
    revision = MergeWithTop(revision, stacks);
    step = UndoStep::kEdit;
  }
  stacks.made.push_back(revision->number());
  if (stacks.made.size() > 16 * limits_.undo_depth) stacks.made.pop_front();
  if (step == UndoStep::kNone) return;
  const std::lock_guard lock(mutex_);

  std::deque<uint64_t>& taken =
      step == UndoStep::kUndo || step == UndoStep::kSkipUndo ? stacks.undo : stacks.redo;
  // A new edit ends all that could be redone.
  // Stacks that are read back from the store may start after the step that is taken.
  for (size_t count = step == UndoStep::kEdit ? taken.size() : 1; count > 0 && !taken.empty();
       --count) {
    Drop(taken.back());
    taken.pop_back();
  }
  if (step == UndoStep::kSkipUndo || step == UndoStep::kSkipRedo) return;

  std::deque<uint64_t>& given = step == UndoStep::kUndo ? stacks.redo : stacks.undo;
  given.push_back(revision->number());
  // One that can never fit must not push out those of other clients first.
  if (const uint64_t bytes = revision->bytes + BytesWrittenBy(revision->changes);
      bytes <= limits_.max_history_bytes) {
    kept_[revision->number()] = {revision, bytes};
    bytes_ += bytes;
  }
  if (given.size() > limits_.undo_depth) {
    Drop(given.front());
    given.pop_front();
  }
  while (bytes_ > limits_.max_history_bytes || !account_.Resize(bytes_).ok())
    Drop(kept_.begin()->first);
}

void UndoStacks::Prepend(UndoStacks& earlier) {
  const std::lock_guard lock(mutex_);
  kept_.merge(earlier.kept_);
  bytes_ += std::exchange(earlier.bytes_, 0);
  earlier.account_.Force(0);
  for (auto& [client, old] : earlier.clients_) {
    Stacks& stacks = clients_[client];
    // A new edit ends all that could be redone.
    if (stacks.undo.empty()) stacks.redo.swap(old.redo);
    for (const uint64_t number : old.redo) Drop(number);
    stacks.made.insert(stacks.made.begin(), old.made.begin(), old.made.end());
    stacks.undo.insert(stacks.undo.begin(), old.undo.begin(), old.undo.end());
    for (; stacks.undo.size() > limits_.undo_depth; stacks.undo.pop_front())
      Drop(stacks.undo.front());
  }
  while (bytes_ > limits_.max_history_bytes) Drop(kept_.begin()->first);
  account_.Force(bytes_);
}

void UndoStacks::Drop(uint64_t number) {
  if (const auto dropped = kept_.extract(number)) bytes_ -= dropped.mapped().bytes;
}

void UndoStacks::Trim(Instant now, const std::function<bool(uint64_t)>& is_live) {
  const std::lock_guard lock(mutex_);
  while (!kept_.empty() &&
         now - kept_.begin()->second.revision->made > std::chrono::seconds(limits_.history_seconds))
    Drop(kept_.begin()->first);
  std::erase_if(clients_, [&](const auto& client) {
    if (is_live(client.first)) return false;
    for (const uint64_t number : client.second.undo) Drop(number);
    for (const uint64_t number : client.second.redo) Drop(number);
    return true;
  });
  account_.Force(bytes_);
}

std::vector<RevisionRef> UndoStacks::Kept() const {
  std::vector<RevisionRef> revisions;
  const std::lock_guard lock(mutex_);
  revisions.reserve(kept_.size());
  for (const auto& [number, step] : kept_) revisions.push_back(step.revision);
  return revisions;
}

void UndoStacks::Forget(const std::string& digest) {
  for (const RevisionRef& revision : Kept()) {
    if (!HoldsAsset(*revision, digest)) continue;
    const std::lock_guard lock(mutex_);
    Drop(revision->number());
    account_.Force(bytes_);
  }
}

}  // namespace scenecast::scene
