#include "server/model/lookup.h"

#include "wire/status/errors.h"
#include "wire/status/spelling.h"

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

}  // namespace scenecast::scene
