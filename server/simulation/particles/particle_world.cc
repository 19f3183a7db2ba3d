#include "server/simulation/particles/particle_world.h"

#include "server/components/settings/settings.h"
#include "server/model/values.h"

namespace scenecast::scene {

// Passes the births and deaths of one emitter on to its sub-emitters and to the watches.
class ParticleWorld::Reporter final : public sim::ParticleListener {
 public:
  Reporter(ParticleWorld& world, const EmitterGroup& group, const EmitterSpec& spec, uint64_t tick)
      : world_(world), group_(group), spec_(spec), tick_(tick) {}

  // Null if nobody cares, which saves a call for each particle.
  sim::ParticleListener* IfWanted() {
    const auto wants = [&](const auto& watch) { return watch->Wants(group_.id()); };
    return spec_.design->on_birth || spec_.design->on_death ||
                   std::ranges::any_of(world_.watches_, wants)
               ? this
               : nullptr;
  }

  void OnEvent(const sim::ParticleEvent& event) override {
    for (const auto& watch : world_.watches_) watch->Note(group_.id(), spec_, event, tick_);
    const std::optional<SubEmitter>& sub =
        event.death ? spec_.design->on_death : spec_.design->on_birth;
    if (sub && sim::UnitOf(event.seed, event.death ? sim::Draw::kOnDeath : sim::Draw::kOnBirth) <
                   sub->chance) {
      world_.StartSubEffect(group_, spec_, *sub, event);
    }
  }

 private:
  ParticleWorld& world_;
  const EmitterGroup& group_;
  const EmitterSpec& spec_;
  const uint64_t tick_{};
};

template <typename Visit>
void ParticleWorld::ForEachGroup(const Visit& visit) {
  for (auto& entry : of_nodes_) visit(entry.second);
  for (EmitterGroup& group : spawned_) visit(group);
  for (EmitterGroup& group : sub_effects_) visit(group);
}

void ParticleWorld::Apply(const ParticlePlan& plan, const Lookup& scene, uint64_t tick) {
  if (plan.nodes.empty() && plan.actions.empty() && of_nodes_.empty() && !active()) {
    settings_ = nullptr;
    if (plan.clears) spawn_count_ = 0;
    return;
  }
  settings_ = scene.find(Key{});
  if (plan.clears) {
    of_nodes_.clear();
    spawned_.clear();
    sub_effects_.clear();
    spawn_count_ = 0;
  }
  UpdateNodes(plan, scene, tick);
  spawned_.remove_if([&](const EmitterGroup& group) {
    return !group.anchor().node.empty() &&
           scene.find({Kind::kNode, group.anchor().node}) == nullptr;
  });
  for (EmitterGroup& group : spawned_) group.Follow(scene.find, tick);
  for (const ParticlePlan::Action& action : plan.actions) {
    if (action.spawn != nullptr) {
      Spawn(action, scene, tick);
    } else {
      Control(*action.control, tick);
    }
  }
}

void ParticleWorld::UpdateNodes(const ParticlePlan& plan, const Lookup& scene, uint64_t tick) {
  for (const auto& entry : plan.nodes) {
    const std::string& id = entry.first;
    const ParticlePlan::NodeChange& change = entry.second;
    if ((change.specs.empty() || change.replaced) && of_nodes_.erase(id) > 0) {
      sub_effects_.remove_if([&](const EmitterGroup& group) { return group.id() == id; });
    }
    if (!change.specs.empty()) of_nodes_.try_emplace(id, id, EmitterGroup::Anchor{.node = id});
  }
  // Any of them may have moved with an ancestor.
  for (auto& entry : of_nodes_) entry.second.Follow(scene.find, tick);
  for (const auto& [id, change] : plan.nodes) {
    if (!change.specs.empty()) of_nodes_.at(id).Play(change.specs, plan.most_prewarm_seconds);
  }
}

void ParticleWorld::Spawn(const ParticlePlan::Action& action, const Lookup& scene, uint64_t tick) {
  const v1::Spawn& spawn = *action.spawn;
  EmitterGroup::Anchor anchor{.node = spawn.follow(),
                              .offset = ToGlm(spawn.position()),
                              .rotation = glm::dquat(1, 0, 0, 0)};
  if (spawn.has_rotation()) anchor.rotation = ToRotation(spawn.rotation());
  if (spawn.has_aim())
    anchor.rotation = glm::dquat(glm::dvec3(0, 1, 0), Normalized(ToGlm(spawn.aim())));
  if (spawn.has_layers()) anchor.layers = spawn.layers();
  if (action.endless) {
    auto origin = std::make_shared<v1::Spawn>(spawn);
    origin->set_seed(action.seed);
    anchor.origin = std::move(origin);
  }
  EmitterGroup& group = spawned_.emplace_back(spawn.id(), std::move(anchor));
  group.Follow(scene.find, tick);
  group.Play(action.specs, /*most_prewarm_seconds=*/HUGE_VAL);
  ++spawn_count_;
}

void ParticleWorld::Control(const v1::ControlParticles& control, uint64_t tick) {
  const auto is_it = [&](const EmitterGroup& group) { return group.id() == control.id(); };
  const auto of_node = of_nodes_.find(control.id());
  const bool is_node = of_node != of_nodes_.end();
  if (control.has_kill() || (control.has_clear() && !control.has_emitter()))
    sub_effects_.remove_if(is_it);
  if (control.has_kill()) {
    spawned_.remove_if(is_it);
    return;
  }
  EmitterGroup& group = is_node ? of_node->second : *std::ranges::find_if(spawned_, is_it);
  // The transaction has moved a node.
  if (!is_node && (control.has_move() || control.has_jump()))
    group.MoveTo(ToGlm(control.has_move() ? control.move() : control.jump()), tick);
  if (control.has_burst()) CountPools();
  for (EmitterGroup::Running& running : group.emitters()) {
    if (control.has_emitter() && running.spec.design->name != control.emitter()) continue;
    if (control.has_start()) running.emitter.Start();
    if (control.has_stop()) running.emitter.Stop();
    if (control.has_clear()) running.emitter.Clear();
    if (control.has_jump()) running.emitter.Jump();
    if (control.has_burst())
      running.emitter.Burst(control.burst(), Reporter(*this, group, running.spec, tick).IfWanted());
  }
  sub_effects_.splice(sub_effects_.end(), new_sub_effects_);
}

void ParticleWorld::Follow(const Finder& find, uint64_t tick) {
  for (auto& entry : of_nodes_) entry.second.Follow(find, tick);
  for (EmitterGroup& group : spawned_) group.Follow(find, tick);
}

void ParticleWorld::Step(uint64_t tick) {
  CountPools();
  ForEachGroup([&](EmitterGroup& group) {
    group.Place(tick);
    for (EmitterGroup::Running& running : group.emitters()) {
      running.emitter.Step(running.spec.SecondsInATick(),
                           Reporter(*this, group, running.spec, tick).IfWanted());
    }
  });
  for (auto* groups : {&spawned_, &sub_effects_})
    groups->remove_if([](const EmitterGroup& group) { return group.finished(); });
  sub_effects_.splice(sub_effects_.end(), new_sub_effects_);
}

void ParticleWorld::Revert(Backup backup) {
  settings_ = std::move(backup.settings);
  of_nodes_ = std::move(backup.of_nodes);
  spawned_ = std::move(backup.spawned);
  sub_effects_ = std::move(backup.sub_effects);
  spawn_count_ = backup.spawn_count;
  for (const auto& watch : watches_) watch->Discard();
}

void ParticleWorld::CountPools() {
  pooled_particles_ = sub_emitters_ = 0;
  ForEachGroup([&](const EmitterGroup& group) {
    for (const EmitterGroup::Running& running : group.emitters())
      pooled_particles_ += running.emitter.pool().capacity();
  });
  for (const EmitterGroup& group : sub_effects_) sub_emitters_ += group.emitters().size();
}

void ParticleWorld::StartSubEffect(const EmitterGroup& parent, const EmitterSpec& spec,
                                   const SubEmitter& sub, const sim::ParticleEvent& event) {
  if (sub_emitters_ >= limits_.max_sub_emitters) return;
  // A spawned effect can outlive the definition of one that it names.
  const Effect* effect = settings_->core<Settings>().effects.Find(sub.effect);
  if (effect == nullptr || !Ends(*effect)) return;
  uint64_t particles = 0;
  for (const DesignRef& design : *effect) particles += design->emission.capacity;
  if (sub_emitters_ + effect->size() > limits_.max_sub_emitters ||
      pooled_particles_ + particles > limits_.max_particles)
    return;
  sub_emitters_ += effect->size();
  pooled_particles_ += particles;

  EmitterSpecs specs;
  AddSpecs(*effect,
           {nullptr,
            sub.effect,
            {sim::Derive(event.seed, event.death ? 1 : 0),
             std::clamp(spec.context.scale * sub.scale, 1e-3F, 1e3F),
             sub.inherit_velocity ? event.velocity : glm::vec3(0)},
            spec.time_scale},
           specs);
  EmitterGroup& group = new_sub_effects_.emplace_back(
      parent.id(), EmitterGroup::Anchor{parent.anchor().node, false, event.position, std::nullopt,
                                        parent.anchor().layers});
  group.Place(0);
  group.Play(specs, /*most_prewarm_seconds=*/0);
}

bool ParticleWorld::active() const {
  return !spawned_.empty() || !sub_effects_.empty() ||
         std::ranges::any_of(of_nodes_, [](const auto& entry) { return !entry.second.finished(); });
}

std::shared_ptr<const ParticleView> ParticleWorld::View() {
  if (of_nodes_.empty() && !active()) return nullptr;
  auto view = std::make_shared<ParticleView>();
  ForEachGroup([&](EmitterGroup& group) { group.AddTo(*view); });
  return view;
}

absl::Status ParticleWorld::AddWatch(const std::shared_ptr<ParticleWatch>& watch) {
  std::erase_if(watches_, [](const auto& other) { return other.use_count() == 1; });
  RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_particle_watches, watches_.size() + 1,
                             "watches of the scene's particles"));
  watches_.push_back(watch);
  return absl::OkStatus();
}

void ParticleWorld::PublishEvents(const Position& position) { PublishTo(watches_, position); }

}  // namespace scenecast::scene
