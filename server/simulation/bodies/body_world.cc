#include "server/simulation/bodies/body_world.h"

#include "scenecast/v1/physics.pb.h"
#include "server/components/settings/settings.h"
#include "server/model/scene_clock.h"
#include "server/model/values.h"

namespace scenecast::scene {
namespace {

constexpr uint64_t kTicksBetweenFallChecks = 30;

physics::State Moving(const BodyState& state, const physics::Frame& node_from_shape) {
  return {physics::Frame{state.pose.position, state.pose.rotation} * node_from_shape,
          state.velocity,
          state.spin,
          state.asleep,
          state.grounded,
          state.flight};
}

// Only its turn about the axis.
glm::dquat Upright(const glm::dquat& rotation, const glm::dvec3& up) {
  const double sine = glm::dot(glm::dvec3(rotation.x, rotation.y, rotation.z), up);
  const double length = std::hypot(rotation.w, sine);
  return length < 1e-9 ? glm::dquat(1, 0, 0, 0) : glm::dquat(rotation.w, up * sine) / length;
}

}  // namespace

BodyWorld::BodyWorld(const Limits& limits)
    : limits_(limits),
      contacts_([this](uint64_t number) {
        return ContactReporter::ContactBody{IdOf(number),
                                            entries_.at(IdOf(number)).design.settings.trigger};
      }),
      joints_([this](const std::string& id) {
        const Entry& entry = entries_.at(id);
        const physics::Frame& inner = entry.design.node_from_shape;
        return JointSet::Mount{
            entry.number,
            entry.dynamic() ? world_->StateOf(entry.number).frame * inner.Inverse() : entry.placed,
            inner};
      }) {}

void BodyWorld::Apply(const BodyPlan& plan, const Finder& find, uint64_t tick, uint64_t since) {
  if (plan.empty()) return;
  if (world_ == nullptr) world_ = std::make_unique<physics::World>(limits_.max_contacts);
  physics_settings_ = find(Key{})->core<Settings>().physics;
  world_->SetGravity(physics_settings_.gravity);
  if (plan.new_settings && physics_settings_.grab.mode == Grabbing::Mode::kNone) {
    for (auto& entry : entries_) LetGo(entry.second);
  }
  std::vector<const decltype(plan.nodes)::value_type*> puts;
  for (const auto& change : plan.nodes) {
    const auto found = entries_.find(change.first);
    // A node that was deleted and made again is another body.
    if (found != entries_.end() &&
        (!change.second ||
         found->second.created != find({Kind::kNode, change.first})->history.created()))
      Remove(change.first);
    if (change.second) puts.push_back(&change);
  }
  // Each is placed below its ancestors as they are by then.
  std::ranges::stable_sort(puts, {},
                           [](const auto* change) { return change->second->ancestors.size(); });
  // A compound body needs the numbers of its parts.
  for (const auto* change : puts) Add(change->first, find);
  write_before_plan_ = last_write_;
  for (const auto* change : puts) Put(change->first, *change->second, find, tick, since);
  if (plan.resets) {
    for (const auto& entry : dynamic_)
      TakeWrites(entry.first, entries_.at(entry.first), find, tick, 0);
    for (const std::string& id : carried_) Follow(id, find, tick, /*jumps=*/true);
  }
  joints_.Apply(plan.joints, *world_);
  ++edits_;
  NoteChange();
}

void BodyWorld::Push(const v1::Push& push) {
  world_->Push(entries_.at(push.id()).number, ToGlm(push.impulse()),
               push.has_at() ? std::optional(ToGlm(push.at())) : std::nullopt,
               ToGlm(push.angular_impulse()));
  NoteChange();
}

void BodyWorld::Add(const std::string& id, const Finder& find) {
  const auto [place, is_new] = entries_.try_emplace(id);
  if (!is_new) return;
  place->second = {++last_number_, find({Kind::kNode, id})->history.created()};
  ids_[last_number_] = &place->first;
}

void BodyWorld::Put(const std::string& id, const BodyDesign& design, const Finder& find,
                    uint64_t tick, uint64_t since) {
  Entry& entry = entries_.at(id);
  const RecordRef node = find({Kind::kNode, id});
  const bool is_new = !std::exchange(entry.in_world, !design.is_part);
  const bool was_dynamic = entry.dynamic();
  BodyState before = was_dynamic ? StateOf(entry) : BodyState();
  before.asleep = false;
  const bool reshaped = entry.design.node_from_shape != design.node_from_shape;
  entry.grabbable = design.settings.dynamics && node->Find<Body>()->grabbable;
  const Instant locked_until = node->claim == nullptr ? Instant() : node->claim->locked_until;
  if (std::exchange(entry.locked_until, locked_until) < locked_until || !entry.grabbable)
    LetGo(entry);
  Link(id, entry, false);
  entry.design = design;
  Link(id, entry, true);
  ids_stale_ = ids_stale_ || was_dynamic != entry.dynamic();

  if (design.is_part) {
    if (!is_new) world_->Remove(entry.number);
    return;
  }

  physics::Settings settings = design.settings;
  for (size_t i = 0; i < settings.parts.size(); ++i)
    settings.parts[i].number = entries_.at(design.part_ids[i]).number;
  if (!design.carrier.empty()) settings.carrier = entries_.at(design.carrier).number;
  const physics::Frame written = WrittenFrame(id, find, tick);
  world_->Put(entry.number, settings, written * design.node_from_shape);
  if (entry.dynamic()) {
    if (was_dynamic && reshaped)
      world_->Teleport(entry.number, Moving(before, design.node_from_shape));
    TakeWrites(id, entry, find, tick, was_dynamic ? since : 0);
  } else if (is_new || was_dynamic || reshaped) {
    entry.placed = written;
    world_->Teleport(entry.number, {written * design.node_from_shape});
  } else {
    Follow(id, find, tick,
           !design.carrier.empty() && entries_.at(design.carrier).last_write > write_before_plan_);
  }
}

void BodyWorld::Remove(const std::string& id) {
  const Entry& entry = entries_.at(id);
  if (entry.in_world) world_->Remove(entry.number);
  ids_.erase(entry.number);
  ids_stale_ = ids_stale_ || entry.dynamic();
  Link(id, entry, false);
  entries_.erase(id);
}

void BodyWorld::Link(const std::string& id, const Entry& entry, bool add) {
  const auto note = [&](std::set<std::string>& set, bool belongs) {
    if (add && belongs) set.insert(id);
    if (!add) set.erase(id);
  };
  for (const std::string& above : entry.design.ancestors) {
    note(below_[above], true);
    if (below_[above].empty()) below_.erase(above);
  }
  note(clocked_, entry.design.settings.kinematic);
  note(carried_, !entry.design.carrier.empty() && !entry.design.is_part);
  note(movers_, entry.dynamic() || entry.design.settings.kinematic);
  dynamic_.erase(id);
  if (add && entry.dynamic()) dynamic_[id] = &entry;
}

void BodyWorld::TakeWrites(const std::string& id, Entry& entry, const Finder& find, uint64_t tick,
                           uint64_t since) {
  const RecordRef node = find({Kind::kNode, id});
  const auto written = [&](const char* path) {
    return since == 0 || node->history.LastWrite(path) > since;
  };
  const bool placed = written("position") || written("parent");
  const bool walks = entry.design.settings.dynamics->walking.has_value();
  const bool turned = placed || written("rotation");
  if (!turned && !written("body.velocity") && !written("body.angular_velocity") &&
      !(walks && written("body.type")))
    return;
  entry.last_write = ++last_write_;
  const Body& body = *node->Find<Body>();
  BodyState state = StateOf(entry);
  state.asleep = false;
  if (placed) {
    LetGo(entry);
    entry.placed = WrittenFrame(id, find, tick);
    state.pose.position = entry.placed.position;
    state.grounded = false;
  }
  if (turned) state.pose.rotation = WrittenFrame(id, find, tick).rotation;
  if (walks) state.pose.rotation = Upright(state.pose.rotation, physics_settings_.up.direction());
  if (placed || written("body.velocity")) state.velocity = state.flight = body.velocity;
  if (placed || written("body.angular_velocity")) state.spin = body.spin;
  world_->Teleport(entry.number, Moving(state, entry.design.node_from_shape));
}

void BodyWorld::Restore(const std::string& id, const BodyState& state, const Finder& find,
                        uint64_t tick, uint64_t since) {
  if (!dynamic_.contains(id)) return;
  Entry& entry = entries_.at(id);
  world_->Set(entry.number, Moving(state, entry.design.node_from_shape));
  TakeWrites(id, entry, find, tick, since);
  for (const std::string& below : Below(id)) {
    Entry& carried = entries_.at(below);
    if (carried.dynamic() || !carried.in_world) continue;
    carried.placed = WrittenFrame(below, find, tick);
    world_->Set(carried.number, {carried.placed * carried.design.node_from_shape});
  }
  ++edits_;
  stale_ = true;
  active_ = active_ || !state.asleep;
}

void BodyWorld::RestoreJoint(const std::string& id, const physics::Frame& on_other) {
  if (world_ != nullptr) joints_.Restore(id, on_other, *world_);
}

BodyWorld::Backup BodyWorld::BackUp(const BodyPlan& plan) {
  Backup backup{{.new_settings = plan.new_settings},
                View(),
                clocked_,
                contacts_.BackUp(),
                active_,
                joints_.entries()};
  for (const auto& [id, design] : plan.nodes) {
    const auto found = entries_.find(id);
    backup.inverse.nodes[id] =
        found == entries_.end() ? std::nullopt : std::optional(found->second.design);
  }
  return backup;
}

void BodyWorld::Revert(Backup backup, const Finder& find, uint64_t tick, uint64_t revision) {
  Apply(backup.inverse, find, tick, revision);
  if (world_ != nullptr) joints_.Revert(backup.joints, *world_);
  for (size_t i = 0; i < backup.view->states.size(); ++i) {
    const std::string& id = (*backup.view->ids)[i];
    Restore(id, backup.view->states[i], find, tick, revision);
    entries_.at(id).last_write = backup.view->states[i].last_write;
  }
  clocked_.merge(backup.clocked);
  for (const std::string& id : clocked_) {
    Entry& entry = entries_.at(id);
    entry.placed = WrittenFrame(id, find, tick);
    world_->Set(entry.number, {entry.placed * entry.design.node_from_shape});
  }
  ++edits_;
  contacts_.Revert(std::move(backup.contacts));
  // An edit that was undone has still ended its body's grip.
  stale_ = !backup.view->holders.empty();
  ids_stale_ = false;
  view_ = std::move(backup.view);
  active_ = backup.active;
}

physics::Frame BodyWorld::WrittenFrame(const std::string& id, const Finder& find,
                                       uint64_t tick) const {
  const sim::Pose pose = WorldPoseOf(
      [&](const Key& key) {
        if (key.id != id) return Shown(key, find(key));
        RecordRef own = find(key);
        // A timed pose takes a dynamic body to its end at once.
        return IsDynamic(*own) && own->glide != nullptr
                   ? std::make_shared<const Record>(Record{own->components, EditHistory()})
                   : own;
      },
      id, tick);
  return {pose.position, pose.rotation};
}

void BodyWorld::Follow(const std::string& id, const Finder& find, uint64_t tick, bool jumps) {
  Entry& entry = entries_.at(id);
  const physics::Frame frame = WrittenFrame(id, find, tick);
  if (frame == entry.placed ||
      !(glm::length(frame.position) + glm::length(frame.rotation) <= kFarthestBody))
    return;
  entry.placed = frame;
  const physics::Frame shape = frame * entry.design.node_from_shape;
  jumps ? world_->Teleport(entry.number, {shape}) : world_->Move(entry.number, shape);
}

void BodyWorld::Step(const Finder& find, uint64_t tick) {
  for (const std::string& id : clocked_) Follow(id, find, tick);
  std::erase_if(clocked_,
                [&](const std::string& id) { return !AncestorChain(find, id).MovesAfter(tick); });
  world_->Step(1.0 / kTicksPerSecond);
  if (tick % kTicksBetweenFallChecks == 0) StopTheFallen();
  contacts_.Compare(*world_, tick);
  for (const std::string& id : carried_) Follow(id, find, tick);
  NoteChange();
}

void BodyWorld::StopTheFallen() {
  for (const auto& [id, entry] : dynamic_) {
    const physics::State state = world_->StateOf(entry->number);
    const glm::dvec3 gravity =
        entry->design.settings.dynamics->gravity.value_or(physics_settings_.gravity);
    if (!state.asleep && glm::dot(state.frame.position - entry->placed.position, gravity) >
                             physics_settings_.max_fall * glm::length(gravity))
      world_->Set(entry->number, {.frame = state.frame, .asleep = true});
  }
}

void BodyWorld::NoteChange() {
  stale_ = true;
  active_ = !clocked_.empty() || world_->active();
}

BodyState BodyWorld::StateOf(const Entry& entry) const {
  const physics::State state = world_->StateOf(entry.number);
  const physics::Frame frame = state.frame * entry.design.node_from_shape.Inverse();
  return {{frame.position, frame.rotation, entry.design.scale},
          state.velocity,
          state.spin,
          state.asleep,
          state.grounded,
          state.flight,
          entry.last_write};
}

RecordRef BodyWorld::Shown(const Key& key, const RecordRef& record) const {
  if (world_ == nullptr) return view_->Shown(key, record);
  const auto found =
      key.kind == Kind::kNode && record != nullptr ? dynamic_.find(key.id) : dynamic_.end();
  return found == dynamic_.end() ? record : Posed(*record, StateOf(*found->second).pose);
}

const std::shared_ptr<const BodyView>& BodyWorld::View() {
  if (!std::exchange(stale_, false)) return view_;
  BodyView view;
  view.ids = view_->ids;
  std::vector<std::string> ids;
  view.states.reserve(dynamic_.size());
  for (const auto& [id, entry] : dynamic_) {
    if (ids_stale_) ids.push_back(id);
    view.states.push_back(StateOf(*entry));
    if (entry->hold) view.holders[id] = entry->hold->viewer;
  }
  if (std::exchange(ids_stale_, false))
    view.ids = std::make_shared<const std::vector<std::string>>(std::move(ids));
  return view_ = std::make_shared<const BodyView>(std::move(view));
}

void BodyWorld::ForEachCollider(bool only_movers, const ColliderVisitor& visit) const {
  const auto show = [&](const std::string& id, const Entry& entry) {
    if (!entry.in_world) return;
    const physics::Frame frame = world_->StateOf(entry.number).frame;
    const std::vector<physics::Part>& parts = entry.design.settings.parts;
    if (parts.empty()) visit(id, entry.design.settings, frame);
    for (size_t i = 0; i < parts.size(); ++i)
      visit(entry.design.part_ids[i], {.shape = parts[i].shape, .layers = parts[i].layers},
            frame * parts[i].frame);
  };
  if (only_movers) {
    for (const std::string& id : movers_) show(id, entries_.at(id));
  } else {
    for (const auto& [id, entry] : entries_) show(id, entry);
  }
}

std::vector<physics::MovingCollider> BodyWorld::FindNear(const glm::dvec3& low,
                                                         const glm::dvec3& high,
                                                         uint32_t mask) const {
  if (world_ == nullptr) return {};
  std::vector<physics::MovingCollider> near = world_->FindNear(low, high, mask);
  std::ranges::sort(near, {}, [&](const physics::MovingCollider& one) -> const std::string& {
    return IdOf(one.number);
  });
  return near;
}

std::string BodyWorld::CompoundOf(const std::string& id) const {
  const auto found = entries_.find(id);
  return found != entries_.end() && found->second.design.is_part ? found->second.design.carrier
                                                                 : "";
}

const std::set<std::string>& BodyWorld::Below(const std::string& id) const {
  static const std::set<std::string> kNone;
  const auto found = below_.find(id);
  return found == below_.end() ? kNone : found->second;
}

std::optional<Grip> BodyWorld::Grab(const std::string& id, const std::string& viewer,
                                    const glm::dvec3& anchor) {
  const auto found = entries_.find(id);
  if (found == entries_.end() || !found->second.grabbable || found->second.hold)
    return std::nullopt;
  Entry& entry = found->second;
  entry.hold = {++last_grip_, viewer,
                (entry.design.node_from_shape.Inverse() * physics::Frame{anchor}).position};
  return Grip{id, last_grip_};
}

BodyWorld::Entry* BodyWorld::Holding(const Grip& grip) {
  const auto found = entries_.find(grip.body);
  return found != entries_.end() && found->second.hold && found->second.hold->serial == grip.serial
             ? &found->second
             : nullptr;
}

void BodyWorld::Drag(const Grip& grip, const glm::dvec3& target) {
  const Entry* entry = Holding(grip);
  if (entry == nullptr) return;
  world_->Hold(entry->number,
               physics::Spring{entry->hold->anchor, target, physics_settings_.grab.stiffness,
                               physics_settings_.grab.max_speed});
  NoteChange();
}

void BodyWorld::Release(const Grip& grip, const std::optional<glm::dvec3>& velocity) {
  Entry* entry = Holding(grip);
  if (entry == nullptr) return;
  LetGo(*entry);
  physics::State state = world_->StateOf(entry->number);
  state.velocity = state.flight = velocity.value_or(state.velocity);
  world_->Set(entry->number, state);
  NoteChange();
}

void BodyWorld::LetGo(Entry& entry) {
  if (std::exchange(entry.hold, std::nullopt)) world_->Hold(entry.number, std::nullopt);
}

}  // namespace scenecast::scene
