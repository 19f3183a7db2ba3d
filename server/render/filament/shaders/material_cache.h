// The materials, and the instances of each that passes borrow.
#pragma once

#include <map>

#include <filament/Material.h>

#include "server/assets/shaders/shader_code.h"
#include "server/render/filament/engine.h"

namespace scenecast::render {

struct MaterialKey {
  // As compile.cmake names it.
  std::string name;
  // One that can be is tailored to these, the first time that it is asked for.
  uint64_t features = 0;
  const assets::ShaderCode* code = nullptr;
  bool with_identity = false;
};

class MaterialCache {
 public:
  explicit MaterialCache(Engine& engine);
  MaterialCache(const MaterialCache&) = delete;

  // A different instance for each key, with the settings of some earlier draw. They last until the
  // next call.
  std::vector<filament::MaterialInstance*> Lend(const std::vector<const MaterialKey*>& keys);
  // Each of its instances has a uniform buffer, as those of a material with only samplers do not.
  const filament::Material& with_uniforms() const {
    return *families_.begin()->second.members.at("clear_depth").material;
  }
  void DropTailored() { families_.erase(std::next(families_.begin()), families_.end()); }

 private:
  struct Member {
    Engine::Owned<filament::Material> material;
    std::vector<Engine::Owned<filament::MaterialInstance>> instances;
    size_t wanted = 0;
  };
  // Those that are tailored alike.
  struct Family {
    assets::ShaderCodeRef code;
    std::map<std::string, Member, std::less<>> members;
    uint64_t last_used = 0;
  };

  Engine::Owned<filament::Material> Build(const MaterialKey& key);
  Member& Find(const MaterialKey& key);
  void DropOldFamilies();
  void FitInstances();

  Engine& engine_;
  // By all of a key but its name. The first has those that cannot be tailored.
  std::map<std::tuple<uint64_t, const assets::ShaderCode*, bool>, Family> families_;
  uint64_t passes_ = 0;
};

}  // namespace scenecast::render
