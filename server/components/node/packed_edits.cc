#include "server/components/node/packed_edits.h"

#include <glm/gtc/type_ptr.hpp>

#include "server/components/drawables/instance_set.h"
#include "server/components/node/placement.h"
#include "server/model/packed_lists.h"
#include "server/model/scene_clock.h"
#include "server/sim/glide.h"

namespace scenecast::scene {
namespace {

// A time that is a whole tick but for rounding must arrive at that tick.
double TicksOf(double seconds) { return std::round(seconds * kTicksPerSecond * 1e6) / 1e6; }

// The name in a node's history for its timed poses, which are no field.
constexpr char kGlide[] = "glide";

sim::Glide GlideOf(const Record& node, const Position& position) {
  const auto now = static_cast<double>(position.tick);
  if (node.glide == nullptr) return {node.core<Placement>().pose(), now};
  sim::Glide glide = *node.glide;
  // A commit may give a pose in the past to start from. Any other glide starts where the node is.
  if (node.history.LastWrite(kGlide) != position.revision) glide.StartAt(now);
  return glide;
}

// Puts a copy of the node's instances in their place, and returns it.
InstanceSet& OwnInstances(Record& node) {
  const auto* shared = node.Find<InstanceSet>();
  auto own = std::make_shared<InstanceSet>(*shared);
  for (auto& component : node.components) {
    if (component.get() == shared) component = own;
  }
  return *own;
}

}  // namespace

absl::Status CheckPoses(const v1::Poses& poses) {
  if (poses.has_at_seconds() && poses.has_in_seconds()) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "in_seconds",
                            "is set with at_seconds; give only one");
  }
  const std::array<PackedList, 3> lists = {{{"positions", poses.positions_size(), 3},
                                            {"rotations", poses.rotations_size(), 4},
                                            {"scales", poses.scales_size(), 3}}};
  RETURN_IF_ERROR(CheckCoverage(lists, poses.ids_size(), "ids"));
  return CheckRotations(poses.rotations());
}

absl::StatusOr<RecordRef> Moved(const Record& node, const v1::Poses& poses, int index,
                                const Position& position, const Limits& limits) {
  auto moved = std::make_shared<Record>(node);
  auto placement = std::make_shared<Placement>(node.core<Placement>());
  moved->components.front() = placement;
  moved->glide = nullptr;
  if (!poses.positions().empty()) {
    placement->position = glm::make_vec3(&poses.positions()[3 * index]);
    placement->has_position = true;
    moved->history.NoteWrite("position", position.revision);
  }
  if (!poses.rotations().empty()) {
    const double* q = &poses.rotations()[4 * index];
    placement->rotation = {q[3], q[0], q[1], q[2]};
    placement->has_rotation = true;
    moved->history.NoteWrite("rotation", position.revision);
  }
  if (!poses.scales().empty()) {
    placement->scale = glm::make_vec3(&poses.scales()[3 * index]);
    placement->has_scale = true;
    moved->history.NoteWrite("scale", position.revision);
  }
  if (!poses.has_at_seconds() && !poses.has_in_seconds()) return moved;

  const auto now = static_cast<double>(position.tick);
  auto glide = std::make_shared<sim::Glide>(GlideOf(node, position));
  glide->Add(
      poses.has_at_seconds() ? TicksOf(poses.at_seconds()) : now + TicksOf(poses.in_seconds()),
      placement->pose());
  glide->ForgetBefore(now);
  RETURN_IF_ERROR(CheckLimit(limits, &Limits::max_timed_poses, glide->CountAfter(now),
                             "timed poses that a node has yet to reach"));
  moved->glide = std::move(glide);
  moved->history.NoteWrite(kGlide, position.revision);
  return moved;
}

absl::StatusOr<RecordRef> Edited(const Record& node, const v1::WriteInstances& edit,
                                 uint64_t revision) {
  auto edited = std::make_shared<Record>(node);
  RETURN_IF_ERROR(wire::InField("range", OwnInstances(*edited).Write(edit.range())));
  std::vector<const google::protobuf::FieldDescriptor*> lists;
  v1::InstanceRange::GetReflection()->ListFields(edit.range(), &lists);
  for (const auto* list : lists) {
    if (list->is_repeated()) edited->history.NoteWrite("instances." + list->name(), revision);
  }
  if (!edit.range().positions().empty()) edited->history.NoteWrite("instances.removed", revision);
  return edited;
}

absl::StatusOr<RecordRef> Edited(const Record& node, const v1::RemoveInstances& edit,
                                 uint64_t revision) {
  auto edited = std::make_shared<Record>(node);
  RETURN_IF_ERROR(OwnInstances(*edited).Remove(edit.numbers(), "numbers"));
  edited->history.NoteWrite("instances.removed", revision);
  return edited;
}

}  // namespace scenecast::scene
