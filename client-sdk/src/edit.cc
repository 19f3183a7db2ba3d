#include <scenecast/edit.h>

#include "conversions.h"

namespace scenecast {
namespace {

void FillPatch(v1::NodePatch& operation, const std::string& id, const Node& patch,
               const Paths& clear) {
  operation.set_id(id);
  Convert(patch, *operation.mutable_node());
  operation.mutable_clear()->Add(clear.begin(), clear.end());
}

void FillPatch(v1::MaterialPatch& operation, const std::string& id, const Material& patch,
               const Paths& clear) {
  operation.set_id(id);
  Convert(patch, *operation.mutable_material());
  operation.mutable_clear()->Add(clear.begin(), clear.end());
}

v1::ControlParticles& Control(v1::CommitRequest& request, const std::string& id,
                              const Edit::EmitterName& emitter = {}) {
  v1::ControlParticles& control = *request.add_operations()->mutable_control_particles();
  control.set_id(id);
  if (emitter) control.set_emitter(*emitter);
  return control;
}

// A subject that names both a node and a material is a condition on each.
template <typename SetCondition>
void Require(v1::CommitRequest& request, const Subject& subject,
             const SetCondition& set_condition) {
  const auto add = [&]() -> v1::Precondition& {
    v1::Precondition& condition = *request.add_preconditions();
    condition.set_field(subject.field);
    set_condition(condition);
    return condition;
  };
  if (subject.node) add().set_node(*subject.node);
  if (subject.material) add().set_material(*subject.material);
  if (!subject.node && !subject.material) add();
}

}  // namespace

Edit::Edit() : request_(std::make_unique<v1::CommitRequest>()) {}
Edit::Edit(const Edit& other) : request_(std::make_unique<v1::CommitRequest>(*other.request_)) {}
Edit::~Edit() = default;

Edit& Edit::operator=(const Edit& other) {
  if (this != &other) *request_ = *other.request_;
  return *this;
}

Edit& Edit::SetNode(const std::string& id, const Node& patch, const Paths& clear) {
  FillPatch(*request_->add_operations()->mutable_upsert_node(), id, patch, clear);
  return *this;
}

Edit& Edit::CreateNode(const std::string& id, const Node& node) {
  FillPatch(*request_->add_operations()->mutable_create_node(), id, node, {});
  return *this;
}

Edit& Edit::UpdateNode(const std::string& id, const Node& patch, const Paths& clear) {
  FillPatch(*request_->add_operations()->mutable_update_node(), id, patch, clear);
  return *this;
}

Edit& Edit::DeleteNode(const std::string& id) {
  request_->add_operations()->mutable_delete_node()->set_id(id);
  return *this;
}

Edit& Edit::DeleteSubtree(const std::string& id) {
  v1::DeleteNode& operation = *request_->add_operations()->mutable_delete_node();
  operation.set_id(id);
  operation.set_cascade(true);
  return *this;
}

Edit& Edit::MoveNodes(const Poses& poses) {
  Convert(poses, *request_->add_operations()->mutable_move_nodes());
  return *this;
}

Edit& Edit::WriteInstances(const std::string& id, const InstanceRange& range) {
  v1::WriteInstances& operation = *request_->add_operations()->mutable_write_instances();
  operation.set_id(id);
  Convert(range, *operation.mutable_range());
  return *this;
}

Edit& Edit::RemoveInstances(const std::string& id, std::span<const uint32_t> numbers) {
  v1::RemoveInstances& operation = *request_->add_operations()->mutable_remove_instances();
  operation.set_id(id);
  operation.mutable_numbers()->Add(numbers.begin(), numbers.end());
  return *this;
}

Edit& Edit::WriteVertices(const std::string& id, const VertexRange& range) {
  v1::WriteVertices& operation = *request_->add_operations()->mutable_write_vertices();
  operation.set_id(id);
  Convert(range, *operation.mutable_range());
  return *this;
}

Edit& Edit::SetPart(const std::string& id, const std::string& part, const PartEdit& patch) {
  return UpdateNode(id, {.parts = {{part, patch}}});
}

Edit& Edit::ResetPart(const std::string& id, const std::string& part) {
  return UpdateNode(id, {}, {"parts." + part});
}

Edit& Edit::Play(const std::string& id, const std::string& clip, double fade_seconds) {
  return UpdateNode(id, {.animation = Animation{.clip = clip, .fade_seconds = fade_seconds}},
                    {"animation.time"});
}

Edit& Edit::SetMaterial(const std::string& id, const Material& patch, const Paths& clear) {
  FillPatch(*request_->add_operations()->mutable_upsert_material(), id, patch, clear);
  return *this;
}

Edit& Edit::CreateMaterial(const std::string& id, const Material& material) {
  FillPatch(*request_->add_operations()->mutable_create_material(), id, material, {});
  return *this;
}

Edit& Edit::UpdateMaterial(const std::string& id, const Material& patch, const Paths& clear) {
  FillPatch(*request_->add_operations()->mutable_update_material(), id, patch, clear);
  return *this;
}

Edit& Edit::DeleteMaterial(const std::string& id) {
  request_->add_operations()->mutable_delete_material()->set_id(id);
  return *this;
}

Edit& Edit::SetScene(const Scene& patch, const Paths& clear) {
  auto settings = Converted<v1::Scene>(patch);
  settings.clear_materials();
  settings.clear_nodes();
  if (settings.ByteSizeLong() > 0 || !clear.empty()) {
    v1::ScenePatch& operation = *request_->add_operations()->mutable_update_scene();
    *operation.mutable_scene() = std::move(settings);
    operation.mutable_clear()->Add(clear.begin(), clear.end());
  }
  for (const auto& [id, material] : patch.materials) SetMaterial(id, material);
  for (const auto& [id, node] : patch.nodes) SetNode(id, node);
  return *this;
}

Edit& Edit::ClearScene() {
  request_->add_operations()->mutable_clear_scene();
  return *this;
}

Edit& Edit::SetEffect(const std::string& name, const Effect& effect) {
  return SetScene({.effects = {{name, effect}}});
}

Edit& Edit::DeleteEffect(const std::string& name) { return SetScene({}, {"effects." + name}); }

bool Edit::empty() const {
  return request_->operations().empty() && request_->preconditions().empty();
}

Edit& Edit::PushBody(const Push& push) {
  Convert(push, *request_->add_operations()->mutable_push());
  return *this;
}

Edit& Edit::SpawnEffect(const Spawn& spawn) {
  Convert(spawn, *request_->add_operations()->mutable_spawn_effect());
  return *this;
}

Edit& Edit::StartParticles(const std::string& id, const EmitterName& emitter) {
  Control(*request_, id, emitter).mutable_start();
  return *this;
}

Edit& Edit::StopParticles(const std::string& id, const EmitterName& emitter) {
  Control(*request_, id, emitter).mutable_stop();
  return *this;
}

Edit& Edit::ClearParticles(const std::string& id, const EmitterName& emitter) {
  Control(*request_, id, emitter).mutable_clear();
  return *this;
}

Edit& Edit::MoveParticles(const std::string& id, const glm::dvec3& position) {
  Convert(position, *Control(*request_, id).mutable_move());
  return *this;
}

Edit& Edit::JumpParticles(const std::string& id, const glm::dvec3& position) {
  Convert(position, *Control(*request_, id).mutable_jump());
  return *this;
}

Edit& Edit::BurstParticles(const std::string& id, uint32_t count, const EmitterName& emitter) {
  Control(*request_, id, emitter).set_burst(count);
  return *this;
}

Edit& Edit::KillEffect(const std::string& id) {
  Control(*request_, id).mutable_kill();
  return *this;
}

Edit& Edit::Step(double seconds) {
  request_->add_operations()->mutable_step()->set_seconds(seconds);
  return *this;
}

Edit& Edit::OwnNode(const std::string& id) {
  request_->add_operations()->mutable_own_node()->set_id(id);
  return *this;
}

Edit& Edit::ReleaseNode(const std::string& id) {
  v1::OwnNode& operation = *request_->add_operations()->mutable_own_node();
  operation.set_id(id);
  operation.set_release(true);
  return *this;
}

Edit& Edit::LockNode(const std::string& id, double seconds) {
  v1::LockNode& operation = *request_->add_operations()->mutable_lock_node();
  operation.set_id(id);
  operation.set_seconds(seconds);
  return *this;
}

Edit& Edit::UnlockNode(const std::string& id) { return LockNode(id, 0); }

Edit& Edit::Undo(bool skip) {
  request_->add_operations()->mutable_undo()->set_skip(skip);
  return *this;
}

Edit& Edit::Redo(bool skip) {
  request_->add_operations()->mutable_redo()->set_skip(skip);
  return *this;
}

Edit& Edit::RestoreCheckpoint(const std::string& name) {
  request_->add_operations()->mutable_restore_checkpoint()->set_name(name);
  return *this;
}

Edit& Edit::RestoreRevision(const Moment& moment, bool live) {
  v1::RestoreRevision& restore = *request_->add_operations()->mutable_restore_revision();
  Convert(moment, *restore.mutable_moment());
  restore.set_live(live);
  return *this;
}

Edit& Edit::MergeUndo() {
  request_->set_merge_undo(true);
  return *this;
}

Edit& Edit::Timestamp(std::chrono::system_clock::time_point time) {
  Convert(time, *request_->mutable_timestamp());
  return *this;
}

Edit& Edit::Volatile() {
  request_->set_is_volatile(true);
  return *this;
}

Edit& Edit::RequireExists(const Subject& subject) {
  Require(*request_, subject, [](v1::Precondition& condition) { condition.set_exists(true); });
  return *this;
}

Edit& Edit::RequireAbsent(const Subject& subject) {
  Require(*request_, subject, [](v1::Precondition& condition) { condition.set_exists(false); });
  return *this;
}

Edit& Edit::RequireUnchanged(const Subject& subject, const Position& since) {
  Require(*request_, subject, [&](v1::Precondition& condition) {
    Convert(since, *condition.mutable_unchanged_since());
  });
  return *this;
}

}  // namespace scenecast
