#include "server/simulation/cloth/cloth_system.h"

#include "server/components/settings/settings.h"
#include "server/model/scene_clock.h"
#include "server/simulation/plan_errors.h"
#include "server/simulation/rest_pose.h"
#include "server/transaction/operations.h"

namespace scenecast::scene {
namespace {

constexpr uint64_t kBriefClothWork = 100'000;

struct ClothPlan : SystemPlan {
  struct Change {
    // Null for a node that has no cloth now.
    ClothDesignRef design;
    // It goes back to the shape of its mesh.
    bool restarts = false;
  };

  std::map<std::string, Change> changes;
  // As in PlanContext.
  const v1::StoredPiece* saved = nullptr;
  bool loading = false;
  bool follower = false;
};

// The last operation that wrote the node or an ancestor, if any did.
std::optional<int> OperationOn(const std::string& id, const Transaction& transaction) {
  const Transaction::StagedTable& staged = transaction.staged();
  if (const auto own = staged.find({Kind::kNode, id}); own != staged.end())
    return own->second.operation;
  for (const std::string& above : AncestorsOf(transaction.lookup().find, id)) {
    if (const auto found = staged.find({Kind::kNode, above}); found != staged.end())
      return found->second.operation;
  }
  return std::nullopt;
}

bool Restarts(const Record& node, const ClothDesign& design, const ClothDesign* earlier,
              uint64_t revision) {
  const auto is_written = [&](const char* path) {
    return node.history.LastWrite(path) == revision;
  };
  return earlier == nullptr || !design.HasShapeOf(*earlier) || node.history.created() == revision ||
         (design.pins.empty() &&
          std::ranges::any_of(std::array{"position", "rotation", "parent"}, is_written));
}

}  // namespace

absl::StatusOr<std::unique_ptr<SystemPlan>> ClothSystem::Plan(const PlanContext& context) const {
  const Transaction& transaction = context.transaction;
  const uint64_t vertices = transaction.totals().amounts.Of(kClothVertices);
  if (cloths_.empty() && vertices == 0) return nullptr;
  RETURN_IF_ERROR(CheckLimit(services_.limits, &Limits::max_cloth_work, vertices * context.ticks,
                             "vertices of cloth times the ticks that the commit steps"));
  auto plan = std::make_unique<ClothPlan>();
  plan->saved = context.saved;
  plan->loading = context.loading;
  plan->follower = context.leader != nullptr;
  const bool resets = std::ranges::any_of(context.request.operations(), Restores);
  std::map<std::string, int> affected;
  for (const auto& [key, staged] : transaction.staged()) {
    if (key.kind == Kind::kNode && staged.after != nullptr &&
        staged.after->Find<Cloth>() != nullptr)
      affected[key.id] = staged.operation;
  }
  for (const auto& [id, entry] : cloths_) {
    if (const std::optional<int> operation = OperationOn(id, transaction); operation || resets)
      affected[id] = operation.value_or(0);
  }
  bool restarts = false;
  for (const auto& [id, operation] : affected) {
    ClothPlan::Change& change = plan->changes[id];
    const RecordRef& node = transaction.Find({Kind::kNode, id});
    if (node == nullptr || node->Find<Cloth>() == nullptr) continue;
    const ClothDesignRef earlier = cloths_.contains(id) ? cloths_.at(id).design : nullptr;
    const absl::StatusOr<ClothDesignRef> design =
        DesignCloth(id, transaction.lookup().find, earlier);
    if (!design.ok())
      return InOperationOnNode(context.request, transaction, id, operation, design.status());
    change = {*design,
              resets || Restarts(*node, **design, earlier.get(), transaction.position().revision)};
    restarts = restarts || change.restarts;
  }
  if (plan->follower) return plan;
  plan->changes_state = !plan->changes.empty() || context.saved != nullptr;
  const uint64_t most_work = vertices * context.ticks * physics::kMostWorkOfAParticle;
  plan->lengthy =
      vertices * context.ticks > kBriefClothWork || most_work > services_.limits.max_cloth_work;
  // Any edit may move a cloth's node or wake it, which a realtime clock leaves to its next save.
  const bool manual = transaction.Find(Key{})->core<Settings>().manual_clock;
  plan->changes_saved_state = restarts || context.saved != nullptr || context.ticks > 0 ||
                              (manual && !transaction.staged().empty());
  return plan;
}

void ClothSystem::Apply(const SystemPlan* plan, const StepContext& context) {
  const bool colliders_changed = std::exchange(collider_edits_, bodies_.edits()) != bodies_.edits();
  work_ = std::nullopt;
  if (plan == nullptr) return;
  const auto& own = static_cast<const ClothPlan&>(*plan);
  follower_ = own.follower;
  if (own.lengthy) work_ = 0;
  for (const auto& [id, change] : own.changes) {
    view_ = nullptr;
    if (change.design == nullptr) {
      cloths_.erase(id);
      continue;
    }
    Entry& entry = cloths_[id];
    entry.design = change.design;
    if (change.restarts)
      SetState(entry,
               physics::ClothState::AtRest(
                   entry.design->mesh, AncestorChain(context.shown, id).MatrixAt(context.tick)));
  }
  const bool new_settings = std::ranges::count(context.changes, Key{}, &RecordChange::key) > 0;
  for (auto& [id, entry] : cloths_) {
    if (!follower_ && entry.state->still_ticks > 0 &&
        (colliders_changed || new_settings || own.changes.contains(id))) {
      physics::ClothState woken = *entry.state;
      woken.still_ticks = 0;
      SetState(entry, std::move(woken));
    }
    if (own.saved == nullptr || !own.saved->cloths().contains(id)) continue;
    if (const auto state = ClothStateOf(own.saved->cloths().at(id), entry.design->mesh))
      SetState(entry, *state);
  }
  if (follower_) return;
  FollowNodes(context);
  NoteActivity(context);
  if (own.loading) MarkSaved();
}

void ClothSystem::Step(StepContext& context) {
  if (follower_ || !(active_ || context.nodes_moved)) return;
  FollowNodes(context);
  for (auto& [id, entry] : cloths_) {
    if (!entry.state->asleep() || context.nodes_moved) StepOne(id, entry, context);
  }
  NoteActivity(context);
}

void ClothSystem::StepOne(const std::string& id, Entry& entry, const StepContext& context) {
  const RecordRef node = context.written({Kind::kNode, id});
  const RecordRef settings = context.written(Key{});
  const Cloth& cloth = *node->Find<Cloth>();
  const PhysicsSettings& scene = settings->core<Settings>().physics;
  physics::ClothStep step =
      physics::StepCloth(entry.design->mesh, cloth.fabric, *entry.state,
                         {.gravity = scene.gravity,
                          .wind = cloth.wind.value_or(scene.wind),
                          .gusts = scene.gusts,
                          .now = static_cast<double>(context.tick) / kTicksPerSecond,
                          .seconds = 1.0 / kTicksPerSecond,
                          .max_fall = scene.max_fall,
                          .find = [&](const glm::dvec3& low, const glm::dvec3& high) {
                            return bodies_.FindNear(low, high, cloth.layer_mask);
                          }});
  if (step.state) SetState(entry, *std::move(step.state));
  if (step.held) held_.insert(id);
  if (work_) *work_ += step.work;
}

void ClothSystem::SetState(Entry& entry, physics::ClothState state) {
  entry.state = std::make_shared<const physics::ClothState>(std::move(state));
  entry.vertices = nullptr;
  view_ = nullptr;
}

void ClothSystem::FollowNodes(const StepContext& context) {
  for (auto& [id, entry] : cloths_) {
    const glm::dmat4 world_from_node = AncestorChain(context.shown, id).MatrixAt(context.tick);
    if (auto moved = entry.state->WithNodeAt(entry.design->mesh, world_from_node))
      SetState(entry, *std::move(moved));
  }
}

void ClothSystem::NoteActivity(const StepContext& context) {
  active_ = std::ranges::any_of(cloths_, [&](const auto& cloth) {
    return !cloth.second.state->asleep() ||
           AncestorChain(context.written, cloth.first).MovesAfter(context.tick);
  });
}

absl::Status ClothSystem::CheckWork() const {
  return CheckLimit(
      services_.limits, &Limits::max_cloth_work, work_.value_or(0),
      "vertices of cloth and colliders near them, over the ticks that the commit steps,");
}

const std::shared_ptr<const ClothView>& ClothSystem::View() {
  if (view_ != nullptr) return view_;
  for (auto& [id, entry] : cloths_) {
    if (entry.vertices == nullptr)
      entry.vertices =
          std::make_shared<const std::vector<glm::vec3>>(entry.state->Vertices(entry.design->mesh));
  }
  auto view = std::make_shared<ClothView>();
  view->cloths = cloths_;
  return view_ = std::move(view);
}

System::Revert ClothSystem::BackUp(const SystemPlan* /*plan*/) {
  return [this, view = View(), active = active_](const StepContext&) {
    cloths_ = view->cloths;
    view_ = view;
    active_ = active;
    work_ = std::nullopt;
    collider_edits_ = bodies_.edits();
  };
}

void ClothSystem::Save(bool everything, uint64_t /*revision*/, v1::StoredPiece& piece) {
  const ClothView none;
  View()->WriteChanges(everything ? none : *saved_, piece);
}

void ClothSystem::Replicate(bool everything, ReplicatedSimulation& out) {
  const ClothView none;
  View()->WriteChanges(everything ? none : *published_, out.changes);
}

void ClothSystem::NotePublished(const Position& /*position*/) {
  published_ = View();
  work_ = std::nullopt;
}

void ClothSystem::TakeWarnings(std::vector<std::string>& warnings) {
  for (const std::string& id : std::exchange(held_, {}))
    warnings.push_back(fmt::format(
        "the cloth of {} was held still, since its vertices have over {} colliders "
        "or {} triangles near each; give it a layer_mask, less thickness or simpler colliders",
        Describe({Kind::kNode, id}), physics::kMostCollidersAtAParticle,
        physics::kMostFacesAtAParticle));
}

}  // namespace scenecast::scene
