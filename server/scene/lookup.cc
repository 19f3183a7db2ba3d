#include "server/scene/lookup.h"

#include "server/scene/part_checks.h"
#include "wire/errors.h"
#include "wire/spelling.h"

namespace scenecast::scene {

absl::StatusOr<RecordRef> Lookup::Require(const std::string& field, const Key& key,
                                          const std::string& component) const {
  const auto qualifies = [&](const RecordRef& record) {
    return record != nullptr && (component.empty() || record->HasComponent(component));
  };
  RecordRef record = find(key);
  if (qualifies(record)) return record;
  if (record != nullptr) {
    return wire::FieldError(v1::REASON_MISSING_COMPONENT, field,
                            fmt::format("is {}, which has no {}", wire::Quoted(key.id), component));
  }
  wire::NearestName nearest(key.id);
  for (const Key& other : keys()) {
    if (other.kind == key.kind && qualifies(find(other))) nearest.Consider(other.id);
  }
  return Missing(field, key, nearest.Hint());
}

absl::Status Lookup::RequirePlace(const std::string& field, const Key& key,
                                  const std::optional<std::string>& part,
                                  const std::string& component) const {
  ASSIGN_OR_RETURN(const RecordRef record, Require(field, key, part ? "" : component));
  return part ? CheckPart(field, *record, *part, !component.empty()) : absl::OkStatus();
}

}  // namespace scenecast::scene
