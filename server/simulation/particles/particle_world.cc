#include "server/simulation/particles/particle_world.h"

#include "server/assets/float_bits.h"
#include "server/model/values.h"
#include "server/simulation/particles/particle_cost.h"

namespace scenecast::scene {
namespace {

using Event = sim::ParticleEvent::Kind;

// Null if it follows none.
const FollowedNode* FollowedBy(const EmitterGroup& group, const ParticleState& state) {
  const auto found =
      group.anchor().follows ? state.followed.find(group.anchor().node) : state.followed.end();
  return found == state.followed.end() ? nullptr : &found->second;
}

template <typename Value>
void TakeChanges(const ChangesByNode<Value>& changes, std::map<std::string, Value>& values) {
  for (const auto& [id, value] : changes) {
    if (value) {
      values.insert_or_assign(id, *value);
    } else {
      values.erase(id);
    }
  }
}

// For the sub-effect. A particle can collide many times, each at another age.
uint32_t SubSeedOf(const sim::ParticleEvent& event) {
  const uint32_t seed = sim::Derive(event.seed, static_cast<uint32_t>(event.kind));
  return event.kind == Event::kCollision ? sim::Derive(seed, BitsOf(event.age)) : seed;
}

// From 0 up to 1.
float ChanceOf(const sim::ParticleEvent& event) {
  if (event.kind == Event::kCollision) return sim::Random(SubSeedOf(event))();
  return sim::UnitOf(event.seed,
                     event.kind == Event::kDeath ? sim::Draw::kOnDeath : sim::Draw::kOnBirth);
}

}  // namespace

// What the emitters of one group meet in one tick. It passes their events on to their sub-emitters
// and to the watches.
class ParticleWorld::GroupSurroundings final : public sim::ParticleListener {
 public:
  GroupSurroundings(ParticleWorld& world, const EmitterGroup& group, uint64_t tick)
      : world_(world), group_(group), tick_(tick) {
    const FollowedNode* node = FollowedBy(group, world.state_);
    if (node != nullptr && node->areas != nullptr)
      surface_.emplace(*node->surface, *node->areas, node->pose, tick);
  }

  sim::EmitterSurroundings ForPrewarming() {
    return {nullptr, world_.state_.obstacles.empty() ? nullptr : &world_.obstacles_,
            surface_ ? &*surface_ : nullptr};
  }

  // It has no listener if nobody cares, which saves a call for each particle.
  sim::EmitterSurroundings For(const EmitterSpec& spec) {
    spec_ = &spec;
    const auto wants = [&](const auto& watch) { return watch->Wants(group_.id()); };
    sim::EmitterSurroundings around = ForPrewarming();
    if (spec.design->has_sub_emitters() || std::ranges::any_of(world_.watches_, wants))
      around.listener = this;
    return around;
  }

  void OnEvent(const sim::ParticleEvent& event) override {
    for (const auto& watch : world_.watches_) {
      v1::ParticleEvent* noted = watch->Note(group_.id(), *spec_, event, tick_);
      if (noted != nullptr && event.obstacle != 0)
        noted->set_collider(world_.obstacles_.IdOf(event.obstacle));
    }
    const std::optional<SubEmitter>& sub =
        spec_->design->sub_emitters.at(static_cast<size_t>(event.kind));
    if (sub && ChanceOf(event) < sub->chance) world_.StartSubEffect(group_, *spec_, *sub, event);
  }

 private:
  ParticleWorld& world_;
  const EmitterGroup& group_;
  const uint64_t tick_;
  const EmitterSpec* spec_ = nullptr;
  std::optional<ModelSurface> surface_;
};

uint64_t ParticleWorld::Run(const ParticleInput& input) {
  uint64_t tests = 0;
  const auto counted = [&](const auto& simulate) {
    obstacles_.CountTests(limits_.max_particle_work / kWorkOfATest);
    simulate();
    tests += obstacles_.tests();
  };
  if (input.changes != nullptr) {
    TakeSurroundings(*input.changes, /*gradually=*/input.steps > 0);
    if (input.steps == 0) counted([&] { Apply(input.changes->plan, input.tick); });
  }
  for (uint64_t i = 0; i < input.steps && (i == 0 || active()); ++i)
    counted([&] { Step(input.tick + i); });
  return tests * kWorkOfATest;
}

void ParticleWorld::Reset(ParticleState state) {
  state_ = std::move(state);
  obstacles_ = {};
  obstacles_.Change({state_.obstacles.begin(), state_.obstacles.end()}, /*gradually=*/false);
}

void ParticleWorld::TakeSurroundings(const ParticleChanges& changes, bool gradually) {
  if (changes.library != nullptr) state_.library = changes.library;
  TakeChanges(changes.followed, state_.followed);
  TakeChanges(changes.obstacles, state_.obstacles);
  obstacles_.Change(changes.obstacles, gradually);
}

void ParticleWorld::Place(EmitterGroup& group) const {
  const FollowedNode* node = FollowedBy(group, state_);
  group.Place(node != nullptr ? node->pose : sim::Pose());
}

void ParticleWorld::FollowObstacles() {
  if (!obstacles_.any_moved()) return;
  ForEachGroup(state_, [&](EmitterGroup& group) {
    for (EmitterGroup::Running& running : group.emitters()) running.emitter.Follow(obstacles_);
  });
}

void ParticleWorld::Apply(const ParticlePlan& plan, uint64_t tick) {
  if (plan.clears) {
    state_ = {.library = std::move(state_.library),
              .followed = std::move(state_.followed),
              .obstacles = std::move(state_.obstacles)};
  }
  FollowObstacles();
  obstacles_.Settle();
  UpdateNodes(plan, tick);
  state_.spawned.remove_if([&](const EmitterGroup& group) {
    return !group.anchor().node.empty() && FollowedBy(group, state_) == nullptr;
  });
  for (EmitterGroup& group : state_.spawned) Place(group);
  for (const ParticlePlan::Action& action : plan.actions) {
    if (const auto* spawn = std::get_if<ParticlePlan::Spawn>(&action)) {
      EmitterGroup& group = state_.spawned.emplace_back(spawn->id, spawn->anchor);
      Place(group);
      group.Play(spawn->specs, HUGE_VAL, GroupSurroundings(*this, group, tick).ForPrewarming());
      ++state_.spawn_count;
    } else {
      Control(std::get<v1::ControlParticles>(action), tick);
    }
  }
  if (!state_.has_emitters()) state_.library = nullptr;
}

void ParticleWorld::UpdateNodes(const ParticlePlan& plan, uint64_t tick) {
  for (const auto& entry : plan.nodes) {
    const std::string& id = entry.first;
    const ParticlePlan::NodeChange& change = entry.second;
    if ((change.specs.empty() || change.replaced) && state_.of_nodes.erase(id) > 0)
      state_.sub_effects.remove_if([&](const EmitterGroup& group) { return group.id() == id; });
    if (!change.specs.empty())
      state_.of_nodes.try_emplace(id, id, EmitterGroup::Anchor{.node = id});
  }
  for (auto& entry : state_.of_nodes) Place(entry.second);
  for (const auto& [id, change] : plan.nodes) {
    if (change.specs.empty()) continue;
    EmitterGroup& group = state_.of_nodes.at(id);
    group.Play(change.specs, plan.most_prewarm_seconds,
               GroupSurroundings(*this, group, tick).ForPrewarming());
  }
}

void ParticleWorld::Control(const v1::ControlParticles& control, uint64_t tick) {
  const auto is_it = [&](const EmitterGroup& group) { return group.id() == control.id(); };
  if (control.has_kill() || (control.has_clear() && !control.has_emitter()))
    state_.sub_effects.remove_if(is_it);
  if (control.has_kill()) {
    state_.spawned.remove_if(is_it);
    return;
  }
  const auto of_node = state_.of_nodes.find(control.id());
  const auto spawned = std::ranges::find_if(state_.spawned, is_it);
  const bool is_node = of_node != state_.of_nodes.end();
  // Stored inputs may be simulated by another version, in which an effect finishes sooner.
  if (!is_node && spawned == state_.spawned.end()) return;
  EmitterGroup& group = is_node ? of_node->second : *spawned;
  // The transaction has moved a node.
  if (!is_node && (control.has_move() || control.has_jump())) {
    group.set_offset(ToGlm(control.has_move() ? control.move() : control.jump()));
    Place(group);
  }
  if (control.has_burst()) Recount();
  GroupSurroundings surroundings(*this, group, tick);
  for (EmitterGroup::Running& running : group.emitters()) {
    if (control.has_emitter() && running.spec.design->name != control.emitter()) continue;
    if (control.has_start()) running.emitter.Start();
    if (control.has_stop()) running.emitter.Stop();
    if (control.has_clear()) running.emitter.Clear();
    if (control.has_jump()) running.emitter.Jump();
    if (control.has_burst()) running.emitter.Burst(control.burst(), surroundings.For(running.spec));
  }
  state_.sub_effects.splice(state_.sub_effects.end(), new_sub_effects_);
}

void ParticleWorld::Step(uint64_t tick) {
  Recount();
  FollowObstacles();
  ForEachGroup(state_, [&](EmitterGroup& group) {
    Place(group);
    GroupSurroundings surroundings(*this, group, tick);
    for (EmitterGroup::Running& running : group.emitters())
      running.emitter.Step(running.spec.SecondsInATick(), surroundings.For(running.spec));
  });
  obstacles_.Settle();
  for (auto* groups : {&state_.spawned, &state_.sub_effects})
    groups->remove_if([](const EmitterGroup& group) { return group.finished(); });
  state_.sub_effects.splice(state_.sub_effects.end(), new_sub_effects_);
}

const ParticleWorld::Totals& ParticleWorld::Recount() {
  totals_ = {};
  ForEachGroup(state_, [&](const EmitterGroup& group) {
    for (const EmitterGroup::Running& running : group.emitters()) {
      totals_.pooled += running.emitter.pool().capacity();
      totals_.alive += running.emitter.pool().size();
      totals_.work += WorkOfATick(running.spec, running.emitter.pool().size());
    }
  });
  for (const EmitterGroup& group : state_.sub_effects)
    totals_.sub_emitters += group.emitters().size();
  return totals_;
}

void ParticleWorld::StartSubEffect(const EmitterGroup& parent, const EmitterSpec& spec,
                                   const SubEmitter& sub, const sim::ParticleEvent& event) {
  // A spawned effect can outlive the definition of one that it names.
  const Effect* effect = state_.library != nullptr ? state_.library->Find(sub.effect) : nullptr;
  if (effect == nullptr || !Ends(*effect)) return;
  uint64_t particles = 0;
  for (const DesignRef& design : *effect) particles += design->emission.capacity;
  if (totals_.sub_emitters + effect->size() > limits_.max_sub_emitters ||
      totals_.pooled + particles > limits_.max_particles) {
    ++state_.skipped_sub_effects;
    return;
  }
  totals_.sub_emitters += effect->size();
  totals_.pooled += particles;

  EmitterSpecs specs;
  AddSpecs(*effect,
           {nullptr,
            sub.effect,
            {SubSeedOf(event), std::clamp(spec.context.scale * sub.scale, 1e-3F, 1e3F),
             sub.inherit_velocity ? event.velocity : glm::vec3(0)},
            spec.time_scale},
           specs);
  EmitterGroup::Anchor anchor{parent.anchor().node, false, event.position, std::nullopt,
                              parent.anchor().layers};
  if (event.kind == Event::kCollision)
    anchor.rotation = glm::dquat(state_.library->up().direction(), glm::dvec3(event.normal));
  EmitterGroup& group = new_sub_effects_.emplace_back(parent.id(), std::move(anchor));
  Place(group);
  group.Play(specs, /*most_prewarm_seconds=*/0, {});
}

bool ParticleWorld::active() const {
  return !state_.spawned.empty() || !state_.sub_effects.empty() ||
         std::ranges::any_of(state_.of_nodes,
                             [](const auto& entry) { return !entry.second.finished(); });
}

std::shared_ptr<const ParticleView> ParticleWorld::View() {
  if (!state_.has_emitters()) return nullptr;
  auto view = std::make_shared<ParticleView>();
  ForEachGroup(state_, [&](EmitterGroup& group) { group.AddTo(*view); });
  return view;
}

absl::Status ParticleWorld::AddWatch(const std::shared_ptr<ParticleWatch>& watch) {
  std::erase_if(watches_, [](const auto& other) { return other.use_count() == 1; });
  RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_particle_watches, watches_.size() + 1,
                             "watches of the scene's particles"));
  watches_.push_back(watch);
  return absl::OkStatus();
}

void ParticleWorld::DiscardEvents() {
  for (const auto& watch : watches_) watch->Discard();
}

}  // namespace scenecast::scene
