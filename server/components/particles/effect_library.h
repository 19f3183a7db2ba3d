// A scene's effects, over the presets.
#pragma once

#include <map>

#include "server/components/particles/emitter_design.h"
#include "server/model/up_axis.h"

namespace scenecast::v1 {
class Scene;
}

namespace scenecast::scene {

// Its emitters, in order.
using Effect = std::vector<DesignRef>;
using Effects = std::map<std::string, Effect>;

// The effects that every scene has, unless it gives another of that name.
const Effects& Presets(UpAxis up = {});

// Whether all its emitters stop by themselves.
bool Ends(const Effect& effect);

// Every sub-emitter in it names an effect, and none leads back to itself.
class EffectLibrary {
 public:
  // An error's field starts with "effects".
  static absl::StatusOr<EffectLibrary> Compile(const v1::Scene& scene, assets::AssetCache& cache);

  // Null if there is none.
  const Effect* Find(const std::string& name) const;
  // EFFECT_NOT_FOUND, for a field that names it.
  absl::StatusOr<const Effect*> Require(const std::string& field, const std::string& name) const;
  absl::Status RequireSubEmitters(const EmitterDesign& design) const;

  // Without the presets.
  const Effects& own() const { return own_; }
  UpAxis up() const { return up_; }
  bool operator==(const EffectLibrary&) const = default;

 private:
  absl::Status CheckForCycles() const;

  Effects own_;
  UpAxis up_;
};

}  // namespace scenecast::scene
