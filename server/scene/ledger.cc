#include "server/scene/ledger.h"

namespace scenecast::scene {

void Ledger::Replace(const Key& key, const Record* before, const Record* after) {
  if (before != nullptr) Count(key, *before, -1);
  if (after != nullptr) Count(key, *after, 1);
}

const absl::flat_hash_set<Key>& Ledger::UsersOf(const Key& target) const {
  static const absl::flat_hash_set<Key> kNone;
  const auto found = users_.find(target);
  return found == users_.end() ? kNone : found->second;
}

void Ledger::Count(const Key& key, const Record& record, int sign) {
  // Unsigned arithmetic wraps, so multiplying by -1 subtracts.
  if (key.kind == Kind::kNode) totals_.nodes += sign;
  if (key.kind == Kind::kMaterial) totals_.materials += sign;
  for (const auto& part : record.parts) {
    const Footprint footprint = part->footprint();
    totals_.engine_objects += sign * footprint.engine_objects;
    totals_.triangles += sign * footprint.triangles;
    totals_.directional_lights += sign * footprint.directional_lights;
    totals_.local_lights += sign * footprint.local_lights;
    if (footprint.model != nullptr) {
      const int64_t users = model_users_[footprint.model] += sign;
      if (users == (sign > 0 ? 1 : 0))
        totals_.engine_objects += sign * footprint.model->shared_objects;
      if (users == 0) model_users_.erase(footprint.model);
    }
    for (const Reference& reference : part->references) {
      absl::flat_hash_set<Key>& users = users_[reference.target];
      if (sign > 0) {
        users.insert(key);
      } else if (users.erase(key); users.empty()) {
        users_.erase(reference.target);
      }
    }
  }
}

}  // namespace scenecast::scene
