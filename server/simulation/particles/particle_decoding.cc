#include "server/simulation/particles/particle_decoding.h"

#include "scenecast/v1/emitter.pb.h"
#include "server/components/animation/stored_motion.h"
#include "server/components/physics/collider.h"
#include "server/components/settings/settings.h"
#include "server/model/field_rules.h"
#include "server/model/values.h"

namespace scenecast::scene {
namespace {

absl::Status CheckSaved(bool sound) {
  return sound ? absl::OkStatus()
               : wire::Error(v1::REASON_INVALID_VALUE, "the saved particles are damaged");
}

absl::StatusOr<sim::Pose> PoseOf(const google::protobuf::RepeatedField<double>& numbers) {
  RETURN_IF_ERROR(
      CheckSaved(numbers.size() == kNumbersOfAPose && IsPossible(PoseAt(numbers.data()))));
  return PoseAt(numbers.data());
}

absl::StatusOr<EmitterGroup::Anchor> AnchorOf(const v1::StoredEmitterGroup& stored) {
  EmitterGroup::Anchor anchor{stored.node(), stored.follows(), ToGlm(stored.offset())};
  // As it is, since normalising it could change its last bits.
  if (const v1::Quat& turn = stored.rotation(); stored.has_rotation())
    anchor.rotation = glm::dquat(turn.w(), turn.x(), turn.y(), turn.z());
  if (stored.has_layers()) anchor.layers = stored.layers();
  // A sub-effect starts wherever a particle has got to.
  const glm::dvec3 offset = anchor.follows ? anchor.offset : glm::dvec3(0);
  RETURN_IF_ERROR(CheckSaved(IsPossible({offset, anchor.rotation.value_or(sim::Pose().rotation)})));
  return anchor;
}

absl::StatusOr<sim::EmitterState> StateOf(const v1::StoredEmitter& stored) {
  const auto within = [](double number, double most) { return number > -1e-6 && number <= most; };
  RETURN_IF_ERROR(CheckSaved(stored.pose_size() == kNumbersOfAPose && within(stored.time(), 1e12) &&
                             within(stored.waited(), 1e7) && within(stored.clock(), 1e12) &&
                             within(stored.owed(), 1) && within(stored.owed_along_way(), 1)));
  const sim::Pose pose = PoseAt(stored.pose().data());
  return sim::EmitterState{ToGlm(stored.origin()),
                           pose.position,
                           pose.rotation,
                           ToGlm(stored.travelled_from()),
                           ToGlm(stored.velocity()),
                           stored.started(),
                           stored.time(),
                           stored.waited(),
                           stored.clock(),
                           stored.owed(),
                           stored.owed_along_way(),
                           stored.born_in_flow(),
                           stored.born(),
                           stored.emissions()};
}

class ParticleDecoder {
 public:
  ParticleDecoder(const Finder& scene, assets::AssetCache& cache, const Limits& limits)
      : scene_(scene), cache_(cache), limits_(limits) {}

  // For the state and the inputs that come with them.
  absl::Status TakeDesigns(const v1::StoredParticles& stored) {
    RETURN_IF_ERROR(CheckEmitters(stored.has_state() ? stored.designs_size() : 0));
    std::vector<DesignRef> designs;
    for (const std::string& bytes : stored.designs()) {
      v1::Emitter message;
      RETURN_IF_ERROR(CheckSaved(message.ParseFromString(bytes)));
      RETURN_IF_ERROR(CheckFields(message));
      ASSIGN_OR_RETURN(designs.emplace_back(), SharedDesign(message, cache_));
    }
    designs_ = std::move(designs);
    return absl::OkStatus();
  }

  absl::Status Read(const v1::StoredParticleState& stored, ParticleState& state) {
    std::list<EmitterGroup> of_nodes;
    RETURN_IF_ERROR(Read(stored.of_nodes(), of_nodes));
    for (EmitterGroup& group : of_nodes) {
      const std::string id = group.id();
      RETURN_IF_ERROR(CheckSaved(group.anchor().follows && group.anchor().node == id));
      state.of_nodes.emplace(id, std::move(group));
    }
    RETURN_IF_ERROR(Read(stored.spawned(), state.spawned));
    RETURN_IF_ERROR(Read(stored.sub_effects(), state.sub_effects));
    state.spawn_count = stored.spawn_count();
    state.skipped_sub_effects = stored.skipped_sub_effects();
    if (state.has_emitters())
      state.library =
          std::make_shared<const EffectLibrary>(scene_(Key{})->core<Settings>().effects);

    ParticleChanges all;
    RETURN_IF_ERROR(ReadSurroundings(stored, all));
    for (auto& [id, node] : all.followed) {
      if (node) state.followed.emplace(id, *std::move(node));
    }
    absl::flat_hash_set<uint32_t> numbers;
    for (auto& [id, obstacle] : all.obstacles) {
      if (!obstacle) continue;
      RETURN_IF_ERROR(CheckSaved(numbers.insert(obstacle->number).second));
      state.obstacles.emplace(id, *std::move(obstacle));
    }
    return absl::OkStatus();
  }

  absl::Status Read(const v1::StoredParticleInput& stored, ParticleInput& input) {
    auto changes = std::make_shared<ParticleChanges>();
    RETURN_IF_ERROR(ReadSurroundings(stored, *changes));
    ParticlePlan& plan = changes->plan;
    plan.clears = stored.clears();
    for (const v1::StoredEmitterGroup& node : stored.nodes()) {
      ASSIGN_OR_RETURN(EmitterSpecs specs, SpecsOf(node));
      plan.nodes[node.id()] = {std::move(specs), node.replaced()};
    }
    for (const v1::StoredParticleInput::Action& action : stored.actions()) {
      if (action.has_control()) {
        plan.actions.emplace_back(action.control());
        continue;
      }
      ASSIGN_OR_RETURN(EmitterGroup::Anchor anchor, AnchorOf(action.spawn()));
      ASSIGN_OR_RETURN(EmitterSpecs specs, SpecsOf(action.spawn()));
      plan.actions.emplace_back(
          ParticlePlan::Spawn{action.spawn().id(), std::move(anchor), std::move(specs)});
    }
    input = {stored.tick(), stored.steps(), std::move(changes)};
    return absl::OkStatus();
  }

 private:
  absl::Status CheckEmitters(uint64_t count) const {
    return CheckLimit(limits_, &Limits::max_emitters,
                      count - std::min(count, limits_.max_sub_emitters), "emitters in the scene");
  }

  absl::StatusOr<EmitterSpecs> SpecsOf(const v1::StoredEmitterGroup& group) const {
    EmitterSpecs specs;
    for (const v1::StoredEmitter& emitter : group.emitters()) {
      const v1::StoredEmitterSpec& spec = emitter.spec();
      RETURN_IF_ERROR(CheckSaved(spec.design() < designs_.size() && spec.scale() > 9e-4F &&
                                 spec.scale() <= 1e3F && spec.time_scale() >= 0 &&
                                 spec.time_scale() <= 100));
      specs.push_back({designs_[spec.design()],
                       spec.effect(),
                       {spec.seed(), spec.scale(), ToGlm(spec.velocity())},
                       spec.time_scale()});
    }
    return specs;
  }

  absl::Status Read(const google::protobuf::RepeatedPtrField<v1::StoredEmitterGroup>& stored,
                    std::list<EmitterGroup>& groups) {
    for (const v1::StoredEmitterGroup& one : stored) {
      RETURN_IF_ERROR(CheckSaved(!one.emitters().empty()));
      RETURN_IF_ERROR(CheckEmitters(emitters_ += one.emitters_size()));
      ASSIGN_OR_RETURN(EmitterGroup::Anchor anchor, AnchorOf(one));
      ASSIGN_OR_RETURN(const EmitterSpecs specs, SpecsOf(one));
      EmitterGroup& group = groups.emplace_back(one.id(), std::move(anchor));
      for (int i = 0; i < one.emitters_size(); ++i) {
        const EmitterSpec& spec = specs[i];
        // Sub-effects that began earlier can come on top of the limit.
        pooled_ += spec.design->emission.capacity;
        RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_particles, pooled_ / 2, "particles"));
        ASSIGN_OR_RETURN(const sim::EmitterState state, StateOf(one.emitters(i)));
        sim::ParticlePool pool;
        pool.SetCapacity(spec.design->emission.capacity);
        RETURN_IF_ERROR(CheckSaved(pool.FromBytes(one.emitters(i).particles())));
        group.emitters().push_back(
            {spec, sim::Emitter(spec.design, spec.context, state, std::move(pool))});
      }
    }
    return absl::OkStatus();
  }

  // Of a state or an input.
  template <typename Stored>
  absl::Status ReadSurroundings(const Stored& stored, ParticleChanges& changes) const {
    for (const v1::StoredFollowedNode& one : stored.followed()) {
      std::optional<FollowedNode>& node =
          changes.followed.emplace_back(one.id(), std::nullopt).second;
      if (one.pose().empty()) continue;
      ASSIGN_OR_RETURN(node.emplace().pose, PoseOf(one.pose()));
      if (one.surface()) SetSurface(scene_({Kind::kNode, one.id()}), cache_, *node);
    }
    for (const v1::StoredObstacle& one : stored.obstacles()) {
      auto& entry = changes.obstacles.emplace_back(one.id(), std::nullopt);
      if (one.pose().empty()) continue;
      ASSIGN_OR_RETURN(entry.second, ObstacleOf(one));
    }
    return absl::OkStatus();
  }

  // Nothing if the scene lacks its mesh.
  absl::StatusOr<std::optional<Obstacle>> ObstacleOf(const v1::StoredObstacle& stored) const {
    using ShapeKind = physics::Shape::Kind;
    ASSIGN_OR_RETURN(const sim::Pose pose, PoseOf(stored.pose()));
    RETURN_IF_ERROR(CheckSaved(stored.shape() <= static_cast<uint32_t>(ShapeKind::kMesh) &&
                               stored.number() > 0 && stored.number() < INT32_MAX));
    physics::Shape shape{static_cast<ShapeKind>(stored.shape()), pose.scale};
    if (shape.kind == ShapeKind::kMesh) {
      const RecordRef node = scene_({Kind::kNode, stored.id()});
      if (node != nullptr && node->Find<Collider>() != nullptr)
        shape.mesh = MeshOfCollider(*node, cache_).value_or(nullptr);
      if (shape.mesh == nullptr) return std::nullopt;
    }
    return Obstacle{stored.number(), shape, {pose.position, pose.rotation}, stored.layers()};
  }

  const Finder& scene_;
  assets::AssetCache& cache_;
  const Limits& limits_;
  std::vector<DesignRef> designs_;
  // Of the state so far.
  uint64_t emitters_ = 0;
  uint64_t pooled_ = 0;
};

}  // namespace

absl::StatusOr<SavedParticles> DecodeParticles(const v1::StoredPiece& piece, const Finder& scene,
                                               assets::AssetCache& cache, const Limits& limits) {
  int first = piece.particles_size() - 1;
  while (first > 0 && !piece.particles(first).has_state()) --first;
  ParticleDecoder decoder(scene, cache, limits);
  SavedParticles saved;
  for (int i = std::max(first, 0); i < piece.particles_size(); ++i) {
    const v1::StoredParticles& stored = piece.particles(i);
    RETURN_IF_ERROR(decoder.TakeDesigns(stored));
    if (stored.has_state()) RETURN_IF_ERROR(decoder.Read(stored.state(), saved.state.emplace()));
    for (const v1::StoredParticleInput& input : stored.inputs())
      RETURN_IF_ERROR(decoder.Read(input, saved.inputs.emplace_back()));
  }
  return saved;
}

}  // namespace scenecast::scene
