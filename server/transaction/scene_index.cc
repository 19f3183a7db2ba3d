#include "server/transaction/scene_index.h"

#include "server/components/drawables/drawable.h"
#include "server/components/drawables/instance_set.h"

namespace scenecast::scene {

uint64_t Totals::EstimatedBytes() const {
  uint64_t bytes = 850 * (nodes + materials) + 250 * instances + 100 * parts + source_bytes;
  for (const auto& [quantity, amount] : amounts.entries())
    bytes += amount * quantity->bytes_each + (amount > 0 ? quantity->bytes_once : 0);
  return bytes;
}

Totals TotalsOf(const Records& records) {
  SceneIndex index;
  for (const auto& [key, record] : records) index.Replace(key, nullptr, record.get());
  return index.totals();
}

void SceneIndex::Replace(const Key& key, const Record* before, const Record* after) {
  if (before != nullptr) Count(key, *before, -1);
  if (after != nullptr) Count(key, *after, 1);
}

const absl::flat_hash_set<Key>& SceneIndex::UsersOfNode(const std::string& id) const {
  static const absl::flat_hash_set<Key> kNone;
  const auto found = node_users_.find(id);
  return found == node_users_.end() ? kNone : found->second;
}

// Unsigned arithmetic wraps, so multiplying by -1 subtracts.
void SceneIndex::Count(const Key& key, const Record& record, int sign) {
  if (key.kind == Kind::kNode) totals_.nodes += sign;
  if (key.kind == Kind::kMaterial) totals_.materials += sign;
  if (const uint64_t owner = record.claim == nullptr ? 0 : record.claim->owner) {
    if (sign > 0) owned_[owner].insert(key.id);
    if (sign < 0 && owned_[owner].erase(key.id) > 0 && owned_[owner].empty()) owned_.erase(owner);
  }
  const auto* instances = record.Find<InstanceSet>();
  const uint64_t copies = instances == nullptr ? 1 : instances->size();
  if (instances != nullptr) totals_.instances += sign * copies;
  Amounts amounts;
  for (const auto& component : record.components) {
    const Footprint footprint = component->footprint();
    totals_.source_bytes += sign * component->source->bytes.size();
    totals_.parts += sign * (copies * footprint.parts + footprint.deformers);
    totals_.triangles += sign * copies * footprint.triangles;
    totals_.textures += sign * footprint.textures;
    if (footprint.textures > 0 || !footprint.shaders.empty()) totals_.textured_materials += sign;
    component->AddAmounts(record, amounts);
    for (const assets::ShaderCodeRef& shader : footprint.shaders) {
      if ((shader_users_[shader.get()] += sign) == 0) shader_users_.erase(shader.get());
    }
    totals_.shaders = shader_users_.size();
    if (footprint.camera && sign > 0) cameras_.insert(key.id);
    if (footprint.camera && sign < 0) cameras_.erase(key.id);
    if (footprint.model != nullptr) CountModel(*footprint.model, sign);
    for (const Reference& reference : component->source->references)
      CountReference(key, reference.target, sign);
  }
  for (const auto& [quantity, amount] : amounts.entries())
    totals_.amounts.Add(*quantity, sign * amount);
}

void SceneIndex::CountModel(const assets::Model& model, int sign) {
  const int64_t users = model_users_[&model] += sign;
  if (users == 0) model_users_.erase(&model);
  if (users != (sign > 0 ? 1 : 0)) return;
  totals_.geometry_bytes += sign * model.geometry_bytes;
  totals_.textured_materials += sign * model.textured_surfaces;
  totals_.textures += sign * model.textures;
}

void SceneIndex::CountReference(const Key& user, const Key& target, int sign) {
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
