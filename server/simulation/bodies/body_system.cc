#include "server/simulation/bodies/body_system.h"

#include "server/components/physics/collider.h"
#include "server/components/settings/settings.h"
#include "server/model/values.h"

namespace scenecast::scene {
namespace {

constexpr uint64_t kBriefPhysicsWork = 5000;

struct BodySystemPlan : SystemPlan {
  BodyPlan bodies;
  const ReplicatedSimulation* leader = nullptr;
  // As in PlanContext.
  const v1::StoredPiece* saved = nullptr;
  bool loading = false;
};

void WriteBody(const BodyState& state, uint64_t revision, v1::StoredBody& out) {
  out.set_revision(revision);
  Write(state.pose.position, *out.mutable_position());
  Write(state.pose.rotation, *out.mutable_rotation());
  Write(state.velocity, *out.mutable_velocity());
  Write(state.spin, *out.mutable_spin());
  out.set_asleep(state.asleep);
  out.set_grounded(state.grounded);
  if (state.flight != glm::dvec3(0)) Write(state.flight, *out.mutable_flight());
}

BodyState BodyStateOf(const v1::StoredBody& stored) {
  return {{ToGlm(stored.position()), ToRotation(stored.rotation())},
          ToGlm(stored.velocity()),
          ToGlm(stored.spin()),
          stored.asleep(),
          stored.grounded(),
          ToGlm(stored.flight())};
}

}  // namespace

absl::StatusOr<std::unique_ptr<SystemPlan>> BodySystem::Plan(const PlanContext& context) const {
  auto plan = std::make_unique<BodySystemPlan>();
  plan->leader = context.leader;
  if (context.leader != nullptr) return plan;
  plan->saved = context.saved;
  plan->loading = context.loading;
  const Amounts& amounts = context.transaction.totals().amounts;
  const uint64_t work = amounts.Of(kDynamicBodies) == 0
                            ? 0
                            : context.ticks * (amounts.Of(kColliders) + amounts.Of(kJoints));
  RETURN_IF_ERROR(CheckLimit(services_.limits, &Limits::max_physics_work, work,
                             "colliders and joints, times the ticks that the commit steps,"));
  ASSIGN_OR_RETURN(plan->bodies,
                   PlanBodies(context.request, context.transaction, world_, services_.assets));
  plan->changes_state = !plan->bodies.empty() || context.saved != nullptr;
  // Colliders that move by the clock take time too, with no dynamic body.
  const bool simulates = work > 0 || world_.active() || !plan->bodies.empty();
  plan->lengthy =
      simulates && std::max(work, context.ticks * amounts.Of(kColliders)) > kBriefPhysicsWork;
  // On a manual clock, each revision is stored with the very poses that it showed.
  const BodyPlan& bodies = plan->bodies;
  const bool manual = context.transaction.Find(Key{})->core<Settings>().manual_clock;
  const bool moves_bodies = amounts.Of(kDynamicBodies) > 0 && manual &&
                            (bodies.resets || bodies.new_settings || !bodies.pushes.empty() ||
                             std::ranges::any_of(bodies.nodes, [](const auto& node) {
                               return node.second && node.second->settings.dynamics;
                             }));
  // The records alone do not say where a joint was assembled, so it is stored on any clock.
  const bool changes_joints = std::ranges::any_of(bodies.joints, [&](const auto& joint) {
    return manual || joint.second.assembly != JointChange::Assembly::kAsBefore;
  });
  plan->changes_saved_state =
      work > 0 || context.saved != nullptr || moves_bodies || changes_joints;
  for (const auto& [id, design] : bodies.nodes) {
    if (design && design->settings.dynamics && design->part_ids.empty() &&
        !context.transaction.Find({Kind::kNode, id})->HasComponent("collider"))
      plan->warnings.push_back(
          fmt::format("{} is a compound body with no collider below it, so it meets nothing",
                      Describe({Kind::kNode, id})));
  }
  return plan;
}

void BodySystem::Apply(const SystemPlan* plan, const StepContext& context) {
  const auto& own = static_cast<const BodySystemPlan&>(*plan);
  if (own.leader != nullptr)
    world_.ShowLeader(own.leader->bodies != nullptr ? own.leader->bodies : world_.View());
  world_.Apply(own.bodies, context.written, context.tick, context.last_revision);
  if (own.saved != nullptr) Load(*own.saved, context);
  if (own.loading) MarkSaved();
  for (const v1::Push* push : own.bodies.pushes) world_.Push(*push);
}

void BodySystem::Step(StepContext& context) {
  if (!world_.active()) return;
  world_.Step(context.written, context.tick);
  context.nodes_moved = true;
  most_frozen_ = std::max(most_frozen_, world_.world()->frozen_bodies());
}

void BodySystem::TakeWarnings(std::vector<std::string>& warnings) {
  if (const size_t frozen = std::exchange(most_frozen_, 0); frozen > 0)
    warnings.push_back(
        fmt::format("{} of the bodies were held still, since the scene has {} pairs of colliders "
                    "near one another (max_contacts); "
                    "remove some, or raise the limit",
                    frozen, services_.limits.max_contacts));
}

System::Revert BodySystem::BackUp(const SystemPlan* plan) {
  return [this, backup = world_.BackUp(static_cast<const BodySystemPlan&>(*plan).bodies)](
             const StepContext& context) mutable {
    world_.Revert(std::move(backup), context.written, context.tick, context.last_revision);
  };
}

void BodySystem::Save(bool everything, uint64_t revision, v1::StoredPiece& piece) {
  const BodyView none;
  world_.View()->CompareWith(everything ? none : *saved_,
                             [&](const std::string& id, const BodyState*, const BodyState* state) {
                               // An empty entry says that the body is gone.
                               v1::StoredBody& stored = (*piece.mutable_bodies())[id];
                               if (state != nullptr) WriteBody(*state, revision, stored);
                             });
  if (everything || saved_assemblies_ != world_.joints().assemblies())
    SaveJoints(everything, piece);
}

void BodySystem::SaveJoints(bool everything, v1::StoredPiece& piece) const {
  const JointSet::Entries& joints = world_.joints().entries();
  for (const auto& [id, joint] : joints) {
    if (!everything && saved_joints_.contains(id) &&
        saved_joints_.at(id).on_other == joint.on_other)
      continue;
    v1::StoredJoint& stored = (*piece.mutable_joints())[id];
    Write(joint.on_other.position, *stored.mutable_position());
    Write(joint.on_other.rotation, *stored.mutable_rotation());
  }
  for (const auto& [id, joint] : saved_joints_) {
    if (!everything && !joints.contains(id)) (*piece.mutable_joints())[id].Clear();
  }
}

void BodySystem::MarkSaved() {
  saved_ = world_.View();
  const JointSet& joints = world_.joints();
  if (std::exchange(saved_assemblies_, joints.assemblies()) != joints.assemblies())
    saved_joints_ = joints.entries();
}

void BodySystem::Load(const v1::StoredPiece& piece, const StepContext& context) {
  for (const auto& [id, joint] : piece.joints()) {
    if (joint.has_position())
      world_.RestoreJoint(id, {ToGlm(joint.position()), ToRotation(joint.rotation())});
  }
  // In order of ID, which a message's map does not keep.
  for (const auto& [id, body] :
       std::map<std::string, v1::StoredBody>(piece.bodies().begin(), piece.bodies().end())) {
    if (body.has_position())
      world_.Restore(id, BodyStateOf(body), context.written, context.tick, body.revision());
  }
}

}  // namespace scenecast::scene
