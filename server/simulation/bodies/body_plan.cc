#include "server/simulation/bodies/body_plan.h"

#include "server/simulation/bodies/body_world.h"
#include "server/simulation/plan_errors.h"
#include "server/transaction/operation_errors.h"
#include "server/transaction/operations.h"
#include "server/transaction/transaction.h"

namespace scenecast::scene {
namespace {

// Node IDs, each with the last operation that bears on it.
using Affected = std::map<std::string, int>;

void Affect(const std::string& id, int operation, Affected& affected) {
  affected[id] = std::max(affected[id], operation);
}

Affected AffectedBodies(const Transaction& transaction, const BodyWorld& world) {
  Affected affected;
  for (const auto& [key, staged] : transaction.staged()) {
    if (key.kind != Kind::kNode) continue;
    if (world.Has(key.id) || (staged.after != nullptr && IsSolid(*staged.after)))
      Affect(key.id, staged.operation, affected);
    for (const std::string& below : world.Below(key.id)) Affect(below, staged.operation, affected);
  }
  // A part changes the body that it leaves, and the one that it joins.
  const Finder find = transaction.lookup().find;
  Affected compounds;
  for (const auto& [id, operation] : affected) {
    const RecordRef& node = transaction.Find({Kind::kNode, id});
    for (const std::string& body :
         {world.CompoundOf(id), node == nullptr ? "" : CompoundAbove(find, *node)}) {
      if (!body.empty()) Affect(body, operation, compounds);
    }
  }
  for (const auto& [id, operation] : compounds) Affect(id, operation, affected);
  return affected;
}

Affected AffectedJoints(const Transaction& transaction, const JointSet& joints,
                        const Affected& bodies, bool all) {
  Affected affected;
  if (joints.entries().empty() && transaction.totals().amounts.Of(kJoints) == 0) return affected;
  for (const auto& [key, staged] : transaction.staged()) {
    if (key.kind != Kind::kNode) continue;
    if (staged.after != nullptr && staged.after->Find<PhysicsJoint>() != nullptr)
      Affect(key.id, staged.operation, affected);
    for (const std::string& id : joints.DependingOn(key.id)) Affect(id, staged.operation, affected);
  }
  for (const auto& [body, operation] : bodies) {
    for (const std::string& id : joints.DependingOn(body)) Affect(id, operation, affected);
  }
  for (auto entry = joints.entries().begin(); all && entry != joints.entries().end(); ++entry)
    Affect(entry->first, 0, affected);
  return affected;
}

// They may differ by rounding when an ancestor of both bodies has moved.
bool AreAlike(const physics::Frame& a, const physics::Frame& b) {
  return glm::distance(a.position, b.position) < 1e-6 &&
         std::abs(glm::dot(a.rotation, b.rotation)) > 1 - 1e-12;
}

JointChange::Assembly AssemblyOf(const std::string& id, const JointDesign& design,
                                 const JointDesign* before, const Transaction& transaction) {
  using Assembly = JointChange::Assembly;
  const auto history_of = [&](const std::string& node) -> const EditHistory& {
    return transaction.Find({Kind::kNode, node})->history;
  };
  const uint64_t revision = transaction.position().revision;
  const auto is_placed = [&](const std::string& node) {
    return !node.empty() &&
           std::ranges::any_of(std::array{"position", "rotation", "parent"}, [&](const char* path) {
             return history_of(node).LastWrite(path) == revision;
           });
  };
  if (before == nullptr || history_of(id).created() == revision || before->body != design.body ||
      before->other != design.other)
    return Assembly::kAtPresentPoses;
  const bool anchor_moved = !AreAlike(before->on_body, design.on_body);
  if (design.other_is_kinematic)
    return anchor_moved || is_placed(design.body) ? Assembly::kAtPresentPoses : Assembly::kAsBefore;
  if (IsKinematic(transaction.lookup().find, design.body))
    return anchor_moved || is_placed(design.other) ? Assembly::kAtPresentPoses
                                                   : Assembly::kAsBefore;
  return anchor_moved || is_placed(design.body) || is_placed(design.other) ||
                 !AreAlike(before->written_on_other, design.written_on_other)
             ? Assembly::kAtWrittenPoses
             : Assembly::kAsBefore;
}

absl::Status PlanJoints(const v1::CommitRequest& request, const Transaction& transaction,
                        const JointSet& joints, const Affected& bodies, BodyPlan& plan) {
  for (const auto& [id, operation] : AffectedJoints(transaction, joints, bodies, plan.resets)) {
    JointChange& change = plan.joints[id];
    const RecordRef& node = transaction.Find({Kind::kNode, id});
    if (node == nullptr || node->Find<PhysicsJoint>() == nullptr) continue;
    absl::StatusOr<JointDesign> design = DesignJoint(id, transaction.lookup().find);
    if (!design.ok())
      return InOperationOnNode(request, transaction, id, operation, design.status());
    const auto before = plan.resets ? joints.entries().end() : joints.entries().find(id);
    change.assembly = AssemblyOf(
        id, *design, before == joints.entries().end() ? nullptr : before->second.design.get(),
        transaction);
    change.design = std::make_shared<const JointDesign>(*std::move(design));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<BodyPlan> PlanBodies(const v1::CommitRequest& request,
                                    const Transaction& transaction, const BodyWorld& world,
                                    assets::AssetCache& cache) {
  BodyPlan plan;
  const std::vector<int> pushes = OperationsSinceClear(request, {v1::Operation::kPush});
  const Amounts& amounts = transaction.totals().amounts;
  if (world.empty() && amounts.Of(kColliders) == 0 && amounts.Of(kJoints) == 0 && pushes.empty())
    return plan;
  plan.new_settings = transaction.staged().contains(Key{});
  plan.resets = std::ranges::any_of(request.operations(), Restores);
  const Affected affected = AffectedBodies(transaction, world);
  for (const auto& [id, operation] : affected) {
    std::optional<BodyDesign>& design = plan.nodes[id];
    const RecordRef& node = transaction.Find({Kind::kNode, id});
    if (node == nullptr || !IsSolid(*node)) continue;
    absl::StatusOr<BodyDesign> made = DesignBody(id, transaction, cache);
    if (!made.ok()) return InOperationOnNode(request, transaction, id, operation, made.status());
    design = *std::move(made);
  }
  RETURN_IF_ERROR(PlanJoints(request, transaction, world.joints(), affected, plan));
  const Lookup scene = transaction.lookup();
  for (const int index : pushes) {
    const v1::Push& push = request.operations(index).push();
    const absl::StatusOr<RecordRef> node = scene.Require("id", {Kind::kNode, push.id()}, "body");
    RETURN_IF_ERROR(InOperation(request, index, node.status()));
    if (!IsDynamic(**node))
      return InOperation(request, index,
                         wire::Error(v1::REASON_MISSING_COMPONENT, "its body is not dynamic"));
    plan.pushes.push_back(&push);
  }
  return plan;
}

}  // namespace scenecast::scene
