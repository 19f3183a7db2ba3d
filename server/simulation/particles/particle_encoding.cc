#include "server/simulation/particles/particle_encoding.h"

#include <set>

#include "server/components/animation/stored_motion.h"
#include "server/model/values.h"

namespace scenecast::scene {
namespace {

void WriteFollowed(const std::string& id, const std::optional<FollowedNode>& node,
                   v1::StoredFollowedNode& out) {
  out.set_id(id);
  if (!node) return;
  AddPose(node->pose, *out.mutable_pose());
  out.set_surface(node->surface != nullptr);
}

void WriteObstacle(const std::string& id, const std::optional<Obstacle>& obstacle,
                   v1::StoredObstacle& out) {
  out.set_id(id);
  if (!obstacle) return;
  AddPose({obstacle->frame.position, obstacle->frame.rotation, obstacle->shape.size},
          *out.mutable_pose());
  out.set_number(obstacle->number);
  out.set_shape(static_cast<uint32_t>(obstacle->shape.kind));
  out.set_layers(obstacle->layers);
}

void WriteAnchor(const std::string& id, const EmitterGroup::Anchor& anchor,
                 v1::StoredEmitterGroup& out) {
  out.set_id(id);
  out.set_node(anchor.node);
  out.set_follows(anchor.follows);
  Write(anchor.offset, *out.mutable_offset());
  if (anchor.rotation) Write(*anchor.rotation, *out.mutable_rotation());
  if (anchor.layers) out.set_layers(*anchor.layers);
}

void WriteEmitter(const sim::Emitter& emitter, v1::StoredEmitter& out) {
  const sim::EmitterState& state = emitter.state();
  AddPose({state.position, state.rotation}, *out.mutable_pose());
  Write(state.origin, *out.mutable_origin());
  Write(state.travelled_from, *out.mutable_travelled_from());
  Write(glm::dvec3(state.velocity), *out.mutable_velocity());
  out.set_started(state.started);
  out.set_time(state.time);
  out.set_waited(state.waited);
  out.set_clock(state.clock);
  out.set_owed(state.owed);
  out.set_owed_along_way(state.owed_along_way);
  out.set_born_in_flow(state.born_in_flow);
  out.set_born(state.born);
  out.set_emissions(state.emissions);
  out.set_particles(emitter.pool().ToBytes());
}

// It writes each design once.
class ParticleEncoder {
 public:
  explicit ParticleEncoder(v1::StoredParticles& out) : out_(out) {}

  void Write(const EmitterGroup& group, v1::StoredEmitterGroup& out) {
    WriteAnchor(group.id(), group.anchor(), out);
    for (const EmitterGroup::Running& running : group.emitters())
      WriteEmitter(running.emitter, Add(running.spec, out));
  }

  void Write(const ParticlePlan& plan, v1::StoredParticleInput& out) {
    out.set_clears(plan.clears);
    for (const auto& [id, change] : plan.nodes) {
      v1::StoredEmitterGroup& group = *out.add_nodes();
      group.set_id(id);
      group.set_replaced(change.replaced);
      for (const EmitterSpec& spec : change.specs) Add(spec, group);
    }
    for (const ParticlePlan::Action& action : plan.actions) {
      if (const auto* spawn = std::get_if<ParticlePlan::Spawn>(&action)) {
        v1::StoredEmitterGroup& group = *out.add_actions()->mutable_spawn();
        WriteAnchor(spawn->id, spawn->anchor, group);
        for (const EmitterSpec& spec : spawn->specs) Add(spec, group);
      } else {
        *out.add_actions()->mutable_control() = std::get<v1::ControlParticles>(action);
      }
    }
  }

  std::vector<DesignRef> Finish() && {
    std::set<std::string> digests;
    for (const DesignRef& design : designs_) {
      out_.add_designs(design->source.bytes);
      for (const assets::LoadedAsset& asset : design->source.assets) {
        for (const store::BlobRef& blob : asset.blobs) digests.insert(blob->digest);
      }
    }
    out_.mutable_assets()->Add(digests.begin(), digests.end());
    return std::move(designs_);
  }

 private:
  v1::StoredEmitter& Add(const EmitterSpec& spec, v1::StoredEmitterGroup& group) {
    const auto [number, is_new] = numbers_.try_emplace(spec.design.get(), designs_.size());
    if (is_new) designs_.push_back(spec.design);
    v1::StoredEmitter& emitter = *group.add_emitters();
    v1::StoredEmitterSpec& out = *emitter.mutable_spec();
    out.set_design(number->second);
    out.set_effect(spec.effect);
    out.set_seed(spec.context.seed);
    out.set_scale(spec.context.scale);
    scene::Write(glm::dvec3(spec.context.velocity), *out.mutable_velocity());
    out.set_time_scale(spec.time_scale);
    return emitter;
  }

  v1::StoredParticles& out_;
  std::vector<DesignRef> designs_;
  absl::flat_hash_map<const EmitterDesign*, uint32_t> numbers_;
};

}  // namespace

std::vector<DesignRef> EncodeParticles(const ParticleState& state, v1::StoredParticles& out) {
  ParticleEncoder encoder(out);
  v1::StoredParticleState& stored = *out.mutable_state();
  for (const auto& entry : state.of_nodes) encoder.Write(entry.second, *stored.add_of_nodes());
  for (const EmitterGroup& group : state.spawned) encoder.Write(group, *stored.add_spawned());
  for (const EmitterGroup& group : state.sub_effects)
    encoder.Write(group, *stored.add_sub_effects());
  stored.set_spawn_count(state.spawn_count);
  stored.set_skipped_sub_effects(state.skipped_sub_effects);
  for (const auto& [id, node] : state.followed) WriteFollowed(id, node, *stored.add_followed());
  for (const auto& [id, obstacle] : state.obstacles)
    WriteObstacle(id, obstacle, *stored.add_obstacles());
  return std::move(encoder).Finish();
}

std::vector<DesignRef> EncodeParticles(std::span<const ParticleInput> inputs,
                                       v1::StoredParticles& out) {
  ParticleEncoder encoder(out);
  for (const ParticleInput& input : inputs) {
    v1::StoredParticleInput& stored = *out.add_inputs();
    stored.set_tick(input.tick);
    stored.set_steps(input.steps);
    if (input.changes == nullptr) continue;
    for (const auto& [id, node] : input.changes->followed)
      WriteFollowed(id, node, *stored.add_followed());
    for (const auto& [id, obstacle] : input.changes->obstacles)
      WriteObstacle(id, obstacle, *stored.add_obstacles());
    encoder.Write(input.changes->plan, stored);
  }
  return std::move(encoder).Finish();
}

}  // namespace scenecast::scene
