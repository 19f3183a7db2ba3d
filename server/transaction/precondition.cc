#include "server/transaction/precondition.h"

#include "server/components/settings/settings.h"
#include "server/model/field_path.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

absl::Status Failed(const std::string& message) {
  return wire::Error(v1::REASON_PRECONDITION_FAILED, message);
}

std::pair<Key, std::unique_ptr<google::protobuf::Message>> DescribeCondition(
    const v1::Precondition& condition) {
  if (condition.has_node())
    return {Key{Kind::kNode, condition.node()}, std::make_unique<v1::Node>()};
  if (condition.has_material()) {
    return {Key{Kind::kMaterial, condition.material()}, std::make_unique<v1::Material>()};
  }
  return {Key{}, std::make_unique<v1::Scene>()};
}

}  // namespace

absl::Status CheckUnchanged(const std::string& subject, uint64_t last_write, const Position& since,
                            const Position& position) {
  if (!position.Includes({since.epoch, since.revision, 0})) {
    return Failed("the position is of another epoch, or has not been reached");
  }
  if (last_write <= since.revision) return absl::OkStatus();
  return Failed(
      fmt::format("{} changed at revision {}, after {}", subject, last_write, since.revision));
}

absl::Status CheckPrecondition(const v1::Precondition& condition, const Head& head,
                               const Position& position) {
  const auto [key, message] = DescribeCondition(condition);
  const RecordRef& record = head.Find(key);
  bool exists = record != nullptr;
  std::string subject = Describe(key);
  std::string path;
  if (!condition.field().empty()) {
    const auto field = FieldPath::Parse(message->GetDescriptor(), condition.field());
    if (!field.ok()) return wire::InField("field", field.status());
    if (key.kind == Kind::kSettings && !IsSetting(field->outermost())) {
      return wire::FieldError(v1::REASON_INVALID_VALUE, "field",
                              "is not a setting; name the node or the material as the subject");
    }
    path = field->ToString();
    subject = fmt::format("{} of {}", wire::Quoted(path), subject);
    if (exists && condition.has_exists()) {
      record->WriteTo(*message);
      exists = field->IsSetIn(*message);
    }
  }
  if (condition.has_exists()) {
    if (exists == condition.exists()) return absl::OkStatus();
    return Failed(subject + (exists ? " exists" : " does not exist"));
  }
  if (!condition.has_unchanged_since()) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "condition",
                            "is missing; give exists or unchanged_since");
  }
  if (!exists) return Failed(Describe(key) + " does not exist");
  return CheckUnchanged(subject, record->history.LastWrite(path),
                        PositionOf(condition.unchanged_since()), position);
}

}  // namespace scenecast::scene
