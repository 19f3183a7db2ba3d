#include "server/render/filament/shaders/material_cache.h"

#include "server/render/filament/shaders/material_table.h"
#include "server/render/filament/shaders/shader_package.h"

namespace scenecast::render {
namespace {

// Beyond this many in all, those that a pass does not need are destroyed.
constexpr size_t kInstancesKept = 4096;
constexpr size_t kTailoredKept = 320;

}  // namespace

MaterialCache::MaterialCache(Engine& engine) : engine_(engine) { Find({"clear_depth"}); }

Engine::Owned<filament::Material> MaterialCache::Build(const MaterialKey& key) {
  absl::StatusOr<std::string> package = TailoredPackage(key.name, key.features, key.code);
  if (package.ok() && key.with_identity) engine_.Fail(AddIdentityOutput(key.name, *package));
  if (!package.ok()) {
    // The pass goes on with it as it was compiled, and its picture is an error.
    engine_.Fail(package.status());
    package = PackageNamed(key.name).text();
  }
  if (key.code != nullptr && key.code->counts_loops) engine_.NeedOverrunFlag();
  engine_.NoteTurnover(4);
  return engine_.Own(
      filament::Material::Builder().package(package->data(), package->size()).build(*engine_));
}

MaterialCache::Member& MaterialCache::Find(const MaterialKey& key) {
  Family& family = families_[{key.features, key.code, key.with_identity}];
  family.last_used = passes_;
  if (key.code != nullptr && family.code == nullptr) family.code = key.code->shared_from_this();
  Member& member = family.members[key.name];
  if (member.material == nullptr) member.material = Build(key);
  return member;
}

void MaterialCache::DropOldFamilies() {
  while (true) {
    size_t tailored = 0;
    auto oldest = families_.end();
    for (auto family = std::next(families_.begin()); family != families_.end(); ++family) {
      tailored += family->second.members.size();
      if (oldest == families_.end() || family->second.last_used < oldest->second.last_used)
        oldest = family;
    }
    if (tailored <= kTailoredKept || oldest->second.last_used == passes_) return;
    families_.erase(oldest);
    engine_.Drain();
  }
}

void MaterialCache::FitInstances() {
  std::vector<Member*> members;
  size_t total = 0;
  for (auto& [key, family] : families_) {
    for (auto& [name, member] : family.members) {
      members.push_back(&member);
      total += std::max(member.wanted, member.instances.size());
    }
  }
  for (Member* member : members) {
    for (; total > kInstancesKept && member->instances.size() > member->wanted; --total) {
      member->instances.pop_back();
      engine_.NoteTurnover(1);
    }
  }
  for (Member* member : members) {
    while (member->instances.size() < member->wanted) {
      member->instances.push_back(engine_.Own(member->material->createInstance()));
      engine_.NoteTurnover(1);
    }
    member->wanted = 0;
  }
}

std::vector<filament::MaterialInstance*> MaterialCache::Lend(
    const std::vector<const MaterialKey*>& keys) {
  ++passes_;
  std::vector<std::pair<const Member*, size_t>> places;
  for (const MaterialKey* key : keys) {
    Member& member = Find(*key);
    places.emplace_back(&member, member.wanted++);
  }
  DropOldFamilies();
  FitInstances();
  std::vector<filament::MaterialInstance*> instances;
  instances.reserve(places.size());
  for (const auto& [member, index] : places) instances.push_back(member->instances[index].get());
  return instances;
}

}  // namespace scenecast::render
