#include "server/scene/ledger.h"

#include "server/scene/drawable.h"
#include "server/scene/instance_set.h"

namespace scenecast::scene {

Totals TotalsOf(const Records& records) {
  Ledger ledger;
  for (const auto& [key, record] : records) ledger.Replace(key, nullptr, record.get());
  return ledger.totals();
}

void Ledger::Replace(const Key& key, const Record* before, const Record* after) {
  if (before != nullptr) Count(key, *before, -1);
  if (after != nullptr) Count(key, *after, 1);
}

const absl::flat_hash_set<Key>& Ledger::UsersOfNode(const std::string& id) const {
  static const absl::flat_hash_set<Key> kNone;
  const auto found = node_users_.find(id);
  return found == node_users_.end() ? kNone : found->second;
}

// Unsigned arithmetic wraps, so multiplying by -1 subtracts.
void Ledger::Count(const Key& key, const Record& record, int sign) {
  if (key.kind == Kind::kNode) totals_.nodes += sign;
  if (key.kind == Kind::kMaterial) totals_.materials += sign;
  if (const uint64_t owner = record.claim == nullptr ? 0 : record.claim->owner) {
    if (sign > 0) owned_[owner].insert(key.id);
    if (sign < 0 && owned_[owner].erase(key.id) > 0 && owned_[owner].empty()) owned_.erase(owner);
  }
  const auto* instances = record.Find<InstanceSet>();
  const uint64_t copies = instances == nullptr ? 1 : instances->size();
  if (instances != nullptr) totals_.instances += sign * copies;
  for (const auto& part : record.parts) {
    const Footprint footprint = part->footprint();
    totals_.source_bytes += sign * part->source->bytes.size();
    totals_.parts += sign * (copies * footprint.parts + footprint.deformers);
    totals_.triangles += sign * copies * footprint.triangles;
    totals_.textures += sign * footprint.textures;
    if (footprint.textures > 0 || footprint.shader != nullptr) totals_.textured_materials += sign;
    totals_.trail_points += sign * footprint.trail_points;
    totals_.directional_lights += sign * footprint.directional_lights;
    totals_.local_lights += sign * footprint.local_lights;
    totals_.probes += sign * footprint.probes;
    totals_.camera_textures += sign * footprint.camera_textures;
    totals_.overlays += sign * footprint.overlays;
    totals_.colliders += sign * footprint.colliders;
    totals_.collider_triangles += sign * footprint.collider_triangles;
    if (const Drawable* lender = footprint.borrows_triangles ? BodyOf(record) : nullptr)
      totals_.collider_triangles += sign * lender->model->triangles;
    totals_.bodies += sign * footprint.bodies;
    if (footprint.shader != nullptr && (shader_users_[footprint.shader] += sign) == 0)
      shader_users_.erase(footprint.shader);
    totals_.shaders = shader_users_.size();
    if (footprint.camera && sign > 0) cameras_.insert(key.id);
    if (footprint.camera && sign < 0) cameras_.erase(key.id);
    if (footprint.model != nullptr) CountModel(*footprint.model, sign);
    for (const Reference& reference : part->source->references)
      CountReference(key, reference.target, sign);
  }
}

void Ledger::CountModel(const assets::Model& model, int sign) {
  const int64_t users = model_users_[&model] += sign;
  if (users == 0) model_users_.erase(&model);
  if (users != (sign > 0 ? 1 : 0)) return;
  totals_.geometry_bytes += sign * model.geometry_bytes;
  totals_.textured_materials += sign * model.textured_surfaces;
  totals_.textures += sign * model.textures;
}

void Ledger::CountReference(const Key& user, const Key& target, int sign) {
  if (target.kind == Kind::kMaterial) {
    if ((material_users_[target.id] += sign) == 0) material_users_.erase(target.id);
    return;
  }
  absl::flat_hash_set<Key>& users = node_users_[target.id];
  if (sign > 0) {
    users.insert(user);
  } else if (users.erase(user); users.empty()) {
    node_users_.erase(target.id);
  }
}

}  // namespace scenecast::scene
