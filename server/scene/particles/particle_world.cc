#include "server/scene/particles/particle_world.h"

#include "server/scene/settings.h"
#include "server/scene/values.h"

namespace scenecast::scene {

// Passes the births and deaths of one emitter on to its sub-emitters and to the watches.
class ParticleWorld::Reporter final : public sim::Witness {
 public:
  Reporter(ParticleWorld& world, const ParticleSystem& system, const Cue& cue, uint64_t tick)
      : world_(world), system_(system), cue_(cue), tick_(tick) {}

  // Null if nobody cares, which saves a call for each particle.
  sim::Witness* IfWanted() {
    const auto wants = [&](const auto& watch) { return watch->Wants(system_.id()); };
    return cue_.design->on_birth || cue_.design->on_death ||
                   std::ranges::any_of(world_.watches_, wants)
               ? this
               : nullptr;
  }

  void See(const sim::Happening& happening) override {
    for (const auto& watch : world_.watches_) watch->Note(system_.id(), cue_, happening, tick_);
    const std::optional<SubEmitter>& sub =
        happening.death ? cue_.design->on_death : cue_.design->on_birth;
    if (sub && sim::UnitOf(happening.seed, happening.death ? sim::Draw::kOnDeath
                                                           : sim::Draw::kOnBirth) < sub->chance) {
      world_.StartSubEffect(system_, cue_, *sub, happening);
    }
  }

 private:
  ParticleWorld& world_;
  const ParticleSystem& system_;
  const Cue& cue_;
  const uint64_t tick_{};
};

template <typename Visit>
void ParticleWorld::ForEachSystem(const Visit& visit) {
  for (auto& entry : of_nodes_) visit(entry.second);
  for (ParticleSystem& system : spawned_) visit(system);
  for (ParticleSystem& system : sub_effects_) visit(system);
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
  spawned_.remove_if([&](const ParticleSystem& system) {
    return !system.anchor().node.empty() &&
           scene.find({Kind::kNode, system.anchor().node}) == nullptr;
  });
  for (ParticleSystem& system : spawned_) system.Follow(scene.find, tick);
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
    if ((change.cues.empty() || change.replaced) && of_nodes_.erase(id) > 0) {
      sub_effects_.remove_if([&](const ParticleSystem& system) { return system.id() == id; });
    }
    if (!change.cues.empty()) of_nodes_.try_emplace(id, id, ParticleSystem::Anchor{.node = id});
  }
  // Any of them may have moved with an ancestor.
  for (auto& entry : of_nodes_) entry.second.Follow(scene.find, tick);
  for (const auto& [id, change] : plan.nodes) {
    if (!change.cues.empty()) of_nodes_.at(id).Play(change.cues, plan.most_prewarm_seconds);
  }
}

void ParticleWorld::Spawn(const ParticlePlan::Action& action, const Lookup& scene, uint64_t tick) {
  const v1::Spawn& spawn = *action.spawn;
  ParticleSystem::Anchor anchor{.node = spawn.follow(),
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
  ParticleSystem& system = spawned_.emplace_back(spawn.id(), std::move(anchor));
  system.Follow(scene.find, tick);
  system.Play(action.cues, /*most_prewarm_seconds=*/HUGE_VAL);
  ++spawn_count_;
}

void ParticleWorld::Control(const v1::ControlParticles& control, uint64_t tick) {
  const auto is_it = [&](const ParticleSystem& system) { return system.id() == control.id(); };
  const auto of_node = of_nodes_.find(control.id());
  const bool is_node = of_node != of_nodes_.end();
  if (control.has_kill() || (control.has_clear() && !control.has_emitter()))
    sub_effects_.remove_if(is_it);
  if (control.has_kill()) {
    spawned_.remove_if(is_it);
    return;
  }
  ParticleSystem& system = is_node ? of_node->second : *std::ranges::find_if(spawned_, is_it);
  // The transaction has moved a node.
  if (!is_node && (control.has_move() || control.has_jump()))
    system.MoveTo(ToGlm(control.has_move() ? control.move() : control.jump()), tick);
  if (control.has_burst()) CountPools();
  for (ParticleSystem::Running& running : system.emitters()) {
    if (control.has_emitter() && running.cue.design->name != control.emitter()) continue;
    if (control.has_start()) running.emitter.Start();
    if (control.has_stop()) running.emitter.Stop();
    if (control.has_clear()) running.emitter.Clear();
    if (control.has_jump()) running.emitter.Jump();
    if (control.has_burst())
      running.emitter.Burst(control.burst(), Reporter(*this, system, running.cue, tick).IfWanted());
  }
  sub_effects_.splice(sub_effects_.end(), new_sub_effects_);
}

void ParticleWorld::Follow(const Finder& find, uint64_t tick) {
  for (auto& entry : of_nodes_) entry.second.Follow(find, tick);
  for (ParticleSystem& system : spawned_) system.Follow(find, tick);
}

void ParticleWorld::Step(uint64_t tick) {
  CountPools();
  ForEachSystem([&](ParticleSystem& system) {
    system.Place(tick);
    for (ParticleSystem::Running& running : system.emitters()) {
      running.emitter.Step(running.cue.SecondsInATick(),
                           Reporter(*this, system, running.cue, tick).IfWanted());
    }
  });
  for (auto* systems : {&spawned_, &sub_effects_})
    systems->remove_if([](const ParticleSystem& system) { return system.finished(); });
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
  ForEachSystem([&](const ParticleSystem& system) {
    for (const ParticleSystem::Running& running : system.emitters())
      pooled_particles_ += running.emitter.pool().capacity();
  });
  for (const ParticleSystem& system : sub_effects_) sub_emitters_ += system.emitters().size();
}

void ParticleWorld::StartSubEffect(const ParticleSystem& parent, const Cue& cue,
                                   const SubEmitter& sub, const sim::Happening& happening) {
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

  Cues cues;
  AddCues(*effect,
          {nullptr,
           sub.effect,
           {sim::Derive(happening.seed, happening.death ? 1 : 0),
            std::clamp(cue.context.scale * sub.scale, 1e-3F, 1e3F),
            sub.inherit_velocity ? happening.velocity : glm::vec3(0)},
           cue.time_scale},
          cues);
  ParticleSystem& system = new_sub_effects_.emplace_back(
      parent.id(), ParticleSystem::Anchor{parent.anchor().node, false, happening.position,
                                          std::nullopt, parent.anchor().layers});
  system.Place(0);
  system.Play(cues, /*most_prewarm_seconds=*/0);
}

bool ParticleWorld::active() const {
  return !spawned_.empty() || !sub_effects_.empty() ||
         std::ranges::any_of(of_nodes_, [](const auto& entry) { return !entry.second.finished(); });
}

std::shared_ptr<const ParticleView> ParticleWorld::View() {
  if (of_nodes_.empty() && !active()) return nullptr;
  auto view = std::make_shared<ParticleView>();
  ForEachSystem([&](ParticleSystem& system) { system.AddTo(*view); });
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
