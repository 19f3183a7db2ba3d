#include "viewer/outline.h"

namespace scenecast::viewer {

Outline::Outline(RemoteScene scene, std::function<void()> wake)
    : thread_([this, scene = std::move(scene),
               wake = std::move(wake)](const std::stop_token& stop) { Run(scene, stop, wake); }) {}

void Outline::Read(const std::function<void(const Tree&)>& read) const {
  const std::lock_guard lock(mutex_);
  read(tree_);
}

void Outline::Run(const RemoteScene& scene, const std::stop_token& stop,
                  const std::function<void()>& wake) {
  absl::StatusOr<Watch> watch = scene.OpenWatch({.max_rate = 5});
  while (watch.ok() && !stop.stop_requested()) {
    const absl::StatusOr<WatchEvent> event = watch->Next(std::chrono::milliseconds(100));
    if (absl::IsDeadlineExceeded(event.status())) continue;
    // The view ends with it, and says why.
    if (!event.ok()) return;
    {
      const std::lock_guard lock(mutex_);
      if (event->kind == WatchEventKind::kSnapshot) tree_ = {};
      for (const Change& change : event->changes) {
        if (change.node_id) Apply(change, event->position.revision);
      }
    }
    wake();
  }
}

void Outline::Apply(const Change& change, uint64_t revision) {
  const std::string& id = *change.node_id;
  Entry& entry = tree_.nodes[id];
  if (tree_.children[entry.parent].erase(id); tree_.children[entry.parent].empty())
    tree_.children.erase(entry.parent);
  if (change.deleted) {
    tree_.nodes.erase(id);
    tree_.reviews.erase(id);
    return;
  }
  if (change.whole || std::ranges::count(change.fields, "parent") > 0) {
    const std::string parent = change.node ? change.node->parent.value_or("") : "";
    entry.parent = parent.substr(0, parent.find('/'));
  }
  static const Node kEmpty;
  const Node& node = change.node ? *change.node : kEmpty;
  const auto wrote = [&](const char* field) {
    return change.whole || std::ranges::count(change.fields, field) > 0;
  };
  if (wrote("model")) entry.model = node.model ? revision : 0;
  Node& review = tree_.reviews[id];
  if (wrote("note")) review.note = node.note;
  if (wrote("viewpoint")) review.viewpoint = node.viewpoint;
  if (!review.note && !review.viewpoint) tree_.reviews.erase(id);
  entry.revision = revision;
  tree_.children[entry.parent].insert(id);
}

}  // namespace scenecast::viewer
