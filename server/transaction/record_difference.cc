#include "server/transaction/record_difference.h"

#include <google/protobuf/util/message_differencer.h>
#include <google/protobuf/util/time_util.h>

#include "server/base/time/wall_time.h"
#include "server/components/drawables/instance_set.h"
#include "server/components/drawables/mesh_data.h"
#include "server/components/node/placement.h"

namespace scenecast::scene {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::util::TimeUtil;

// A move is by far the commonest change, and needs no reflection.
bool WriteMove(const Placement& before, const Placement& after, v1::Change& change) {
  if (before.source != after.source && before.source->bytes != after.source->bytes) return false;
  Placement moved = after;
  const auto keep_if = [&](bool differs, bool& has, const char* field) {
    if (differs) change.add_fields(field);
    has = has && differs;
  };
  keep_if(before.has_position != after.has_position || before.position != after.position,
          moved.has_position, "position");
  keep_if(before.has_rotation != after.has_rotation || before.rotation != after.rotation,
          moved.has_rotation, "rotation");
  keep_if(before.has_scale != after.has_scale || before.scale != after.scale, moved.has_scale,
          "scale");
  moved.WriteTransform(*change.mutable_node());
  return true;
}

void WriteCore(const Component& before, const Component& after, Message& value,
               v1::Change& change) {
  if (&before == &after) return;
  if (change.has_node_id() && WriteMove(static_cast<const Placement&>(before),
                                        static_cast<const Placement&>(after), change))
    return;
  const std::unique_ptr<Message> earlier(value.New());
  before.WriteTo(*earlier);
  after.WriteTo(value);
  for (int i = 0; i < value.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = value.GetDescriptor()->field(i);
    if (SameField(*earlier, value, field)) {
      value.GetReflection()->ClearField(&value, field);
    } else {
      change.add_fields(field->name());
    }
  }
}

void WriteComponents(const Record& before, const Record& after, Message& value,
                     v1::Change& change) {
  for (const auto& component : before.components) {
    if (after.ComponentOf(component->field) == nullptr) change.add_fields(component->field->name());
  }
  for (size_t i = 1; i < after.components.size(); ++i) {
    const Component& component = *after.components[i];
    const Component* earlier = before.ComponentOf(component.field);
    if (earlier == &component) continue;
    if (const auto* mesh = dynamic_cast<const RewrittenMesh*>(&component);
        mesh != nullptr && earlier != nullptr && mesh->base.lock() == earlier->source) {
      *change.mutable_written_vertices() = mesh->range;
      continue;
    }
    const auto* set = dynamic_cast<const InstanceSet*>(&component);
    if (earlier != nullptr &&
        (set != nullptr ? set->WriteChanges(static_cast<const InstanceSet&>(*earlier), change)
                        : earlier->source->bytes == component.source->bytes))
      continue;
    change.add_fields(component.field->name());
    component.WriteTo(value);
  }
}

void WriteClaim(const Claim& claim, Instant now, v1::Claim& out) {
  out.set_owner(claim.owner);
  out.set_locked_by(claim.locked_by);
  if (claim.locked_by == 0) return;
  *out.mutable_locked_until() =
      WallTime() + TimeUtil::NanosecondsToDuration((claim.locked_until - now).count());
}

Message& ValueOf(Kind kind, v1::Change& change) {
  if (kind == Kind::kNode) return *change.mutable_node();
  if (kind == Kind::kMaterial) return *change.mutable_material();
  return *change.mutable_settings();
}

}  // namespace

void WriteChange(const Key& key, const Record* before, const Record* after, Instant now,
                 v1::Change& change) {
  if (key.kind == Kind::kNode) change.set_node_id(key.id);
  if (key.kind == Kind::kMaterial) change.set_material_id(key.id);
  change.set_deleted(after == nullptr);
  if (after == nullptr) return;
  Message& value = ValueOf(key.kind, change);
  change.set_whole(before == nullptr);
  if (before == nullptr) {
    after->WriteTo(value);
  } else {
    WriteCore(*before->components.front(), *after->components.front(), value, change);
    WriteComponents(*before, *after, value, change);
  }
  if (after->claim.get() != (before == nullptr ? nullptr : before->claim.get()))
    WriteClaim(after->claim == nullptr ? Claim() : *after->claim, now, *change.mutable_claim());
}

Key KeyOf(const v1::Change& change) {
  if (change.has_node_id()) return {Kind::kNode, change.node_id()};
  return change.has_material_id() ? Key{Kind::kMaterial, change.material_id()} : Key{};
}

std::shared_ptr<const Claim> ClaimOf(const v1::Claim& claim, Instant now) {
  if (claim.owner() == 0 && claim.locked_by() == 0) return nullptr;
  const int64_t left = TimeUtil::DurationToMilliseconds(claim.locked_until() - WallTime());
  return std::make_shared<const Claim>(
      Claim{claim.owner(), claim.locked_by(), now + std::chrono::milliseconds(left)});
}

std::unique_ptr<Message> NewMessage(Kind kind) {
  v1::Change holder;
  return std::unique_ptr<Message>(ValueOf(kind, holder).New());
}

bool SameField(const Message& a, const Message& b, const FieldDescriptor* field) {
  const auto& reflection = *a.GetReflection();
  const auto count = [&](const Message& message) {
    return field->is_repeated() ? reflection.FieldSize(message, field)
                                : (reflection.HasField(message, field) ? 1 : 0);
  };
  if (count(a) != count(b)) return false;
  return count(a) == 0 ||
         google::protobuf::util::MessageDifferencer().CompareWithFields(a, b, {field}, {field});
}

bool SameContent(Kind kind, const Record& a, const Record& b) {
  if (a.components == b.components) return true;
  v1::Change change;
  WriteChange({kind, ""}, &a, &b, {}, change);
  return change.fields().empty() && change.written_instances().empty() &&
         !change.has_visible_instances() && !change.has_written_vertices();
}

}  // namespace scenecast::scene
