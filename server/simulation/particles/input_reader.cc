#include "server/simulation/particles/input_reader.h"

#include "server/components/animation/stored_motion.h"
#include "server/components/settings/settings.h"

namespace scenecast::scene {
namespace {

bool AnyCollides(const EffectLibrary& library) {
  return std::ranges::any_of(library.own(), [](const auto& entry) {
    return std::ranges::any_of(entry.second, [](const DesignRef& design) {
      return design->physics.collision.has_value();
    });
  });
}

// Of all that may play once the plan is applied, each with the node that it follows.
template <typename Visit>
void ForEachSpec(const ParticleState& state, const ParticlePlan& plan, const Visit& visit) {
  const std::string none;
  const auto visit_group = [&](const EmitterGroup& group) {
    for (const EmitterGroup::Running& running : group.emitters())
      visit(group.anchor().follows ? group.anchor().node : none, running.spec);
  };
  if (!plan.clears) {
    for (const auto& [id, group] : state.of_nodes) {
      if (!plan.nodes.contains(id)) visit_group(group);
    }
    std::ranges::for_each(state.spawned, visit_group);
    std::ranges::for_each(state.sub_effects, visit_group);
  }
  for (const auto& [id, change] : plan.nodes) {
    for (const EmitterSpec& spec : change.specs) visit(id, spec);
  }
  for (const ParticlePlan::Action& action : plan.actions) {
    const auto* spawn = std::get_if<ParticlePlan::Spawn>(&action);
    for (size_t i = 0; spawn != nullptr && i < spawn->specs.size(); ++i)
      visit(spawn->anchor.node, spawn->specs[i]);
  }
}

// Wherever they are.
bool HaveOneSurface(const Record& a, const Record& b) {
  return a.playback == b.playback && *a.core<Placement>().traits == *b.core<Placement>().traits &&
         std::equal(a.components.begin() + 1, a.components.end(), b.components.begin() + 1,
                    b.components.end());
}

}  // namespace

void InputReader::ReadCommit(const ParticleState& state, const StepContext& context,
                             ParticleChanges& changes) {
  const RecordRef settings = context.shown(Key{});
  const EffectLibrary& library = settings->core<Settings>().effects;
  const bool sub_effects_collide = AnyCollides(library);
  const bool collided = std::exchange(collides_, false);
  bool any = false;
  followed_.clear();
  ancestry_.clear();
  const auto need = [&](const std::string& id, const EmitterSpec& spec) {
    any = true;
    collides_ = collides_ || spec.design->physics.collision ||
                (sub_effects_collide && spec.design->has_sub_emitters());
    const RecordRef node = id.empty() ? nullptr : context.shown({Kind::kNode, id});
    if (node == nullptr) return;
    Followed& followed = followed_[id];
    followed.surface =
        followed.surface || (spec.design->launch.on_surface && BodyOf(*node) != nullptr);
  };
  ForEachSpec(state, changes.plan, need);
  for (auto& [id, followed] : followed_) {
    followed.chain = AncestorChain(context.shown, id);
    for (std::string above = id; !above.empty() && ancestry_.insert(above).second;)
      above = context.shown({Kind::kNode, above})->core<Placement>().parent();
  }

  if (any && (state.library == nullptr || *state.library != library)) {
    changes.library = std::make_shared<const EffectLibrary>(library);
    changes.outdates_inputs = true;
  }
  for (const auto& [id, node] : state.followed) {
    if (followed_.contains(id)) continue;
    changes.followed.emplace_back(id, std::nullopt);
    changes.outdates_inputs = changes.outdates_inputs || node.surface != nullptr;
  }
  ReadPoses(state, context.tick, changes);
  if (std::exchange(collider_edits_, bodies_.edits()) != bodies_.edits() || collided != collides_)
    ReadObstacles(state, /*only_movers=*/false, changes);
}

void InputReader::ReadTick(const ParticleState& state, const StepContext& context,
                           ParticleChanges& changes) {
  if (context.nodes_moved) {
    for (auto& [id, followed] : followed_) followed.chain = AncestorChain(context.shown, id);
    ReadObstacles(state, /*only_movers=*/true, changes);
  }
  ReadPoses(state, context.tick, changes);
}

bool InputReader::DependsOn(const Transaction& transaction) const {
  return std::ranges::any_of(transaction.staged(), [&](const auto& entry) {
    const auto& [key, staged] = entry;
    if (key.kind != Kind::kNode) return key.kind == Kind::kSettings;
    return ancestry_.contains(key.id) ||
           (collides_ && (bodies_.Has(key.id) || !bodies_.Below(key.id).empty() ||
                          (staged.after != nullptr && staged.after->HasComponent("collider"))));
  });
}

void InputReader::ReadPoses(const ParticleState& state, uint64_t tick,
                            ParticleChanges& changes) const {
  for (const auto& [id, followed] : followed_) {
    const auto found = state.followed.find(id);
    const FollowedNode* known = found == state.followed.end() ? nullptr : &found->second;
    FollowedNode node = known != nullptr ? *known : FollowedNode();
    const sim::Pose pose = followed.surface ? sim::Pose::Nearest(followed.chain.MatrixAt(tick))
                                            : followed.chain.PoseAt(tick);
    // Nested scales can carry a node to where no float could follow.
    if (IsPossible(pose) && glm::length(pose.position) < 1e15) node.pose = pose;
    const bool same_surface =
        followed.surface
            ? node.surface != nullptr && HaveOneSurface(*node.surface, followed.chain.node())
            : node.surface == nullptr;
    if (known != nullptr && same_surface && node.pose == known->pose) continue;
    if (!same_surface) {
      changes.outdates_inputs = changes.outdates_inputs || node.surface != nullptr;
      SetSurface(followed.surface ? std::make_shared<const Record>(followed.chain.node()) : nullptr,
                 cache_, node);
    }
    changes.followed.emplace_back(id, std::move(node));
  }
}

void InputReader::ReadObstacles(const ParticleState& state, bool only_movers,
                                ParticleChanges& changes) const {
  uint32_t last_number = 0;
  // Those that it has not met yet.
  absl::flat_hash_set<std::string_view> unmet;
  for (auto known = state.obstacles.begin(); !only_movers && known != state.obstacles.end();
       ++known) {
    last_number = std::max(last_number, known->second.number);
    unmet.insert(known->first);
  }
  const auto meet = [&](const std::string& id, const physics::Settings& settings,
                        const physics::Frame& frame) {
    const auto found = state.obstacles.find(id);
    const Obstacle* known = found == state.obstacles.end() ? nullptr : &found->second;
    if (settings.trigger || (only_movers && known == nullptr) ||
        !IsPossible({frame.position, frame.rotation}))
      return;
    unmet.erase(id);
    const Obstacle obstacle{known != nullptr ? known->number : ++last_number, settings.shape, frame,
                            settings.layers};
    if (known != nullptr && *known == obstacle) return;
    changes.outdates_inputs =
        changes.outdates_inputs || (known != nullptr && known->shape.mesh != nullptr &&
                                    known->shape.mesh != settings.shape.mesh);
    changes.obstacles.emplace_back(id, obstacle);
  };
  if (collides_) bodies_.ForEachCollider(only_movers, meet);
  for (const std::string_view id : unmet) {
    changes.obstacles.emplace_back(id, std::nullopt);
    changes.outdates_inputs =
        changes.outdates_inputs || state.obstacles.at(std::string(id)).shape.mesh != nullptr;
  }
}

}  // namespace scenecast::scene
