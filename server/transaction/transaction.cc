#include "server/transaction/transaction.h"

#include "server/components/animation/playback.h"
#include "server/components/node/placement.h"

namespace scenecast::scene {

Transaction::~Transaction() {
  for (const auto& [key, staged] : staged_)
    index_.Replace(key, staged.after.get(), staged.before.get());
}

void Transaction::Stage(const Key& key, RecordRef record) {
  const auto [entry, is_new] = staged_.try_emplace(key);
  Staged& staged = entry->second;
  if (is_new) staged.before = staged.after = head_.Find(key);
  index_.Replace(key, staged.after.get(), record.get());
  staged.after = std::move(record);
  staged.operation = operation_;
}

void Transaction::StageConsequence(const Key& key, RecordRef record) {
  const auto written = staged_.find(key);
  const bool is_new = written == staged_.end();
  if (!is_new) operation_ = written->second.operation;
  Stage(key, std::move(record));
  staged_[key].consequence = is_new;
}

void Transaction::UpdatePlayback() {
  for (auto& [key, staged] : staged_) {
    if (staged.after != nullptr)
      staged.after = WithPlayback(staged.before.get(), std::move(staged.after), position_);
  }
}

std::vector<RecordChange> Transaction::Accept() {
  std::vector<RecordChange> changes;
  changes.reserve(staged_.size());
  for (auto& [key, staged] : staged_) {
    if (staged.before != staged.after)
      changes.push_back({key, std::move(staged.before), std::move(staged.after)});
  }
  staged_.clear();
  return changes;
}

const RecordRef& Transaction::Find(const Key& key) const {
  const auto found = staged_.find(key);
  return found != staged_.end() ? found->second.after : head_.Find(key);
}

std::vector<Key> Transaction::ChildrenOf(const Key& node) const {
  std::vector<Key> children;
  for (const Key& user : index_.UsersOfNode(node.id)) {
    if (user.kind == Kind::kNode && Find(user)->core<Placement>().parent() == node.id) {
      children.push_back(user);
    }
  }
  return children;
}

Lookup Transaction::lookup() const {
  return {[this](const Key& key) { return Find(key); },
          [this] {
            std::vector<Key> keys;
            head_.ForEachKey([&](const Key& key) { keys.push_back(key); });
            for (const auto& entry : staged_) keys.push_back(entry.first);
            return keys;
          }};
}

}  // namespace scenecast::scene
