#include "server/simulation/bodies/contact_reporter.h"

#include "server/model/values.h"

namespace scenecast::scene {

std::shared_ptr<ContactReporter::Queue> ContactReporter::Watch(const v1::ContactFilter& filter,
                                                               size_t capacity,
                                                               const physics::World* world) {
  auto watcher = std::make_shared<Watcher>(capacity);
  watcher->ids.insert(filter.ids().begin(), filter.ids().end());
  watcher->triggers_only = filter.triggers_only();
  if (watchers_.empty()) {
    contacts_.clear();
    endings_.clear();
    // With a watcher that nobody reads, to learn what touches now.
    watchers_.push_back(std::make_shared<Watcher>(0));
    if (world != nullptr) Compare(*world, 0);
  }
  watchers_.push_back(watcher);
  return watcher;
}

void ContactReporter::Compare(const physics::World& world, uint64_t tick) {
  if (watchers_.empty()) return;
  contacts_ = world.FindContacts(contacts_);
  for (auto ending = endings_.begin(); ending != endings_.end();) {
    if (contacts_.contains(ending->first)) {
      ++ending;
      continue;
    }
    ending->second.set_tick(tick);
    Report(ending->second);
    ending = endings_.erase(ending);
  }
  for (const auto& [numbers, contact] : contacts_) {
    if (endings_.contains(numbers)) continue;
    const ContactBody a = describe_(numbers.first);
    const ContactBody b = describe_(numbers.second);
    const bool in_order = a.trigger != b.trigger ? a.trigger : a.id < b.id;
    v1::ContactEvent event;
    event.set_node(in_order ? a.id : b.id);
    event.set_other(in_order ? b.id : a.id);
    event.set_trigger(a.trigger || b.trigger);
    (endings_[numbers] = event).set_ended(true);
    event.set_tick(tick);
    Write(contact.point, *event.mutable_point());
    Write(in_order ? contact.normal : -contact.normal, *event.mutable_normal());
    event.set_depth(contact.depth);
    event.set_impulse(contact.impulse);
    Report(event);
  }
}

void ContactReporter::Report(const v1::ContactEvent& event) {
  for (const auto& watcher : watchers_) {
    const auto& ids = watcher->ids;
    if ((watcher->triggers_only && !event.trigger()) ||
        (!ids.empty() && !ids.contains(event.node()) && !ids.contains(event.other())))
      continue;
    if (v1::ContactEvent* copy = watcher->Add()) *copy = event;
  }
}

void ContactReporter::Revert(Backup backup) {
  contacts_ = std::move(backup.contacts);
  endings_ = std::move(backup.endings);
  for (const auto& watcher : watchers_) watcher->Discard();
}

}  // namespace scenecast::scene
