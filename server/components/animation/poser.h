// Works out where the parts of a node's model are, with its animations and edits.
#pragma once

#include "server/components/animation/motion.h"
#include "server/components/drawables/drawable.h"
#include "server/components/node/placement.h"
#include "server/components/parts/override.h"

namespace scenecast::scene {

// A part, with all that it takes from those above it.
struct PosedPart {
  sim::AnimatedPose stance;
  glm::dmat4 model_from_part{1};
  // The rotations of it and the parts above it, free of their scales.
  glm::dquat rotation{1, 0, 0, 0};
  bool visible = true;
  // The ID of a scene material that it shows. Null for none.
  const std::string* material = nullptr;
  // Linear, with straight alpha.
  glm::vec4 tint{1};
  float opacity = 1;
  // What a shot gives it and the parts above it. Its `visible` and `opacity` are in those above.
  Override shot{};
  // How far an exploded view moves it, in the model's space. The parts below it have their own.
  glm::dvec3 offset{0};
};

// It lasts as long as the record. What the record names but the model lacks has no effect.
class Poser {
 public:
  // `overrides` may be null, and must last as long too.
  Poser(const Record& node, const Drawable& drawable, uint64_t tick,
        const PartOverrides* overrides = nullptr);

  // Whether the model shows as anything but its primitives at rest.
  static bool IsNeeded(const Record& node, const Drawable& drawable);

  // They agree to the bit.
  PosedPart One(size_t part) const;
  std::vector<PosedPart> All() const;
  PosedPart Below(const PosedPart& parent, size_t part) const;

  // With what the clips do to them. The part has a light or a camera.
  assets::Light LightOf(size_t part) const;
  assets::ModelCamera CameraOf(size_t part) const;
  // For one of the model's own. It is a new object each time, if a clip changes it.
  assets::SurfaceRef SurfaceOf(const assets::SurfaceRef& rest) const;

 private:
  void ApplyOverrides(size_t part, PosedPart& posed) const;
  glm::dvec3 ExplodedBy(size_t part, const PosedPart& posed) const;
  sim::AnimatedPose Played(const sim::AnimatedPose& rest,
                           const std::vector<assets::Channel>& channels) const;
  // `animated` may be null.
  template <typename T>
  T Played(const T& rest, const assets::Animated<T>* animated) const;
  void ApplyTracks(const std::string& name, bool weights_only, sim::AnimatedPose& stance) const;

  const Record& node_;
  const Drawable& drawable_;
  const assets::Model& model_;
  const uint64_t tick_{};
  const PartEdits* const edits_{};
  const Motion* const motion_{};
  const PartOverrides* const overrides_{};
  // For each layer of the playback, as ClipsNamed gives them.
  std::vector<std::pair<size_t, size_t>> clips_;
};

// Null if the node has no such part.
const assets::ModelPart* FindPart(const Record& node, const std::string& name);
// For a part that it has.
PosedPart PartAt(const Record& node, const std::string& name, uint64_t tick);

}  // namespace scenecast::scene
