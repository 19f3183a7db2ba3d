#include "server/simulation/bodies/body_plan.h"

#include "server/components/animation/motion.h"
#include "server/components/node/placement.h"
#include "server/components/settings/settings.h"
#include "server/simulation/bodies/body_world.h"
#include "server/transaction/operation_errors.h"
#include "server/transaction/operations.h"
#include "server/transaction/transaction.h"

namespace scenecast::scene {
namespace {

// As Replica works them out.
uint32_t LayersOf(const Record& node, const std::vector<RecordRef>& ancestors) {
  if (const auto& own = node.core<Placement>().traits->layers) return *own;
  for (const RecordRef& above : ancestors) {
    const Traits& traits = *above->core<Placement>().traits;
    if (traits.layers && traits.pass_layers_down) return *traits.layers;
  }
  return 1;
}

bool RunsOnTheClock(const Record& node) {
  return node.glide != nullptr || node.playback != nullptr;
}

// A collider cannot grow from tick to tick, so it has the scale that was written.
glm::dvec3 WrittenScale(const Finder& find, const std::string& id, uint64_t tick) {
  const auto still = [&](const Key& key) {
    RecordRef record = find(key);
    return record != nullptr && RunsOnTheClock(*record)
               ? std::make_shared<const Record>(Record{record->components, EditHistory()})
               : record;
  };
  return WorldPoseOf(still, id, tick).scale;
}

absl::StatusOr<BodyDesign> DesignOf(const std::string& id, const Record& node, const Finder& find,
                                    uint64_t tick, assets::AssetCache& cache) {
  const Collider& collider = *node.Find<Collider>();
  const Body* body = node.Find<Body>();
  const bool dynamic = IsDynamic(node);
  if (!(glm::length(WorldPoseOf(find, id, tick).position) <= kFarthestBody))
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "node.collider",
                            fmt::format("is more than {} metres from the origin", kFarthestBody));
  const glm::dvec3 scale = WrittenScale(find, id, tick);
  ASSIGN_OR_RETURN(const Solid solid, SolidOf(node, scale, cache));
  BodyDesign design{.node_from_shape = solid.node_from_shape, .scale = scale};
  std::vector<RecordRef> ancestors;
  bool moves = (body != nullptr && body->kinematic) || RunsOnTheClock(node);
  for (const std::string* above = &node.core<Placement>().parent(); !above->empty();
       above = &ancestors.back()->core<Placement>().parent()) {
    design.ancestors.push_back(*above);
    const Record& ancestor = *ancestors.emplace_back(find({Kind::kNode, *above}));
    if (!dynamic && design.carrier.empty() && IsDynamic(ancestor)) design.carrier = *above;
    moves = moves || RunsOnTheClock(ancestor) || ancestor.Find<Body>() != nullptr;
  }
  design.settings = {.shape = solid.shape,
                     .friction = collider.friction,
                     .bounciness = collider.bounciness,
                     .trigger = collider.trigger,
                     .layers = LayersOf(node, ancestors),
                     .mask = collider.layer_mask,
                     .kinematic = moves && !dynamic,
                     .dynamics = body == nullptr ? std::nullopt : body->dynamics};
  if (auto& dynamics = design.settings.dynamics; dynamics && dynamics->walking)
    dynamics->walking->up = find(Key{})->core<Settings>().up.direction();
  return design;
}

}  // namespace

absl::StatusOr<BodyPlan> PlanBodies(const v1::CommitRequest& request,
                                    const Transaction& transaction, const BodyWorld& world,
                                    assets::AssetCache& cache) {
  BodyPlan plan;
  const std::vector<int> pushes = OperationsSinceClear(request, {v1::Operation::kPush});
  if (world.empty() && transaction.totals().amounts.Of(kColliders) == 0 && pushes.empty())
    return plan;
  const Lookup scene = transaction.lookup();
  // Each with the last operation that bears on it.
  std::map<std::string, int> affected;
  for (const auto& [key, staged] : transaction.staged()) {
    plan.new_settings = plan.new_settings || key.kind == Kind::kSettings;
    if (key.kind != Kind::kNode) continue;
    if (world.Has(key.id) || (staged.after != nullptr && staged.after->Find<Collider>() != nullptr))
      affected[key.id] = std::max(affected[key.id], staged.operation);
    for (const std::string& below : world.Below(key.id))
      affected[below] = std::max(affected[below], staged.operation);
  }
  for (const auto& [id, operation] : affected) {
    std::optional<BodyDesign>& design = plan.nodes[id];
    const RecordRef node = scene.find({Kind::kNode, id});
    if (node == nullptr || node->Find<Collider>() == nullptr) continue;
    absl::StatusOr<BodyDesign> made =
        DesignOf(id, *node, scene.find, transaction.position().tick, cache);
    if (!made.ok()) {
      const bool own = transaction.staged().contains({Kind::kNode, id});
      return InOperation(
          request, operation,
          own ? made.status() : wire::InContext(Describe({Kind::kNode, id}), made.status()));
    }
    design = *std::move(made);
  }
  for (const int index : pushes) {
    const v1::Push& push = request.operations(index).push();
    const absl::StatusOr<RecordRef> node = scene.Require("id", {Kind::kNode, push.id()}, "body");
    RETURN_IF_ERROR(InOperation(request, index, node.status()));
    if (!IsDynamic(**node))
      return InOperation(request, index,
                         wire::Error(v1::REASON_MISSING_COMPONENT, "its body is not dynamic"));
    plan.pushes.push_back(&push);
  }
  plan.resets = std::ranges::any_of(request.operations(), Restores);
  return plan;
}

}  // namespace scenecast::scene
