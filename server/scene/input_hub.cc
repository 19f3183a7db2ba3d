#include "server/scene/input_hub.h"

namespace scenecast::scene {
namespace {

v1::InputEvent EventOf(v1::InputEventKind kind, const Viewer& viewer, v1::InputEvent event = {}) {
  event.set_kind(kind);
  event.set_viewer(viewer.id);
  event.set_name(viewer.name);
  return event;
}

}  // namespace

void InputHub::Join(const Viewer& viewer) {
  const std::lock_guard lock(mutex_);
  if (present_.try_emplace(viewer.id, Present{viewer.name}).first->second.views++ == 0)
    Broadcast(EventOf(v1::INPUT_EVENT_KIND_JOINED, viewer));
}

void InputHub::Leave(const Viewer& viewer) {
  const std::lock_guard lock(mutex_);
  if (--present_.at(viewer.id).views > 0) return;
  present_.erase(viewer.id);
  Broadcast(EventOf(v1::INPUT_EVENT_KIND_LEFT, viewer));
}

void InputHub::Send(const Viewer& viewer, v1::InputEvent event) {
  const v1::InputEventKind kind = event.kind();
  const std::lock_guard lock(mutex_);
  Broadcast(EventOf(kind, viewer, std::move(event)));
}

std::shared_ptr<InputHub::Queue> InputHub::Watch(const v1::InputFilter& filter, size_t capacity) {
  auto watcher = std::make_shared<Watcher>(capacity);
  watcher->moves = !filter.no_moves();
  const std::lock_guard lock(mutex_);
  for (const auto& [id, present] : present_) {
    if (v1::InputEvent* event = watcher->Add())
      *event = EventOf(v1::INPUT_EVENT_KIND_JOINED, {id, present.name});
  }
  watchers_.push_back(watcher);
  PublishTo(watchers_, position_());
  return watcher;
}

void InputHub::Broadcast(const v1::InputEvent& event) {
  const v1::PointerInput& pointer = event.input().pointer();
  const bool only_moves = pointer.phase() == v1::POINTER_PHASE_MOVE && !pointer.has_wheel();
  for (const auto& watcher : watchers_) {
    if (only_moves && !watcher->moves) continue;
    if (v1::InputEvent* copy = watcher->Add()) *copy = event;
  }
  PublishTo(watchers_, position_());
}

}  // namespace scenecast::scene
