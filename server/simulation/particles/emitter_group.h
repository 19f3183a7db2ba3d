// The running emitters of one node, one spawned effect or one sub-effect.
#pragma once

#include "server/components/particles/effect_library.h"
#include "server/simulation/particles/particle_view.h"

namespace scenecast::scene {

// One emitter that is to be played.
struct EmitterSpec {
  DesignRef design;
  // Empty for a node's own emitter.
  std::string effect;
  sim::EmitterContext context;
  // Its effect's.
  double time_scale = 1;

  // Of the emitter's own time.
  double SecondsInATick() const;
  bool operator==(const EmitterSpec&) const = default;
};

using EmitterSpecs = std::vector<EmitterSpec>;

// `common` has all but the design, and the seed of the effect as a whole.
void AddSpecs(const Effect& effect, const EmitterSpec& common, EmitterSpecs& specs);
// The same on every machine.
uint32_t SeedOf(const std::string& name);

class EmitterGroup {
 public:
  struct Anchor {
    // Whose position it follows and whose look it has. It may be empty.
    std::string node;
    // A sub-effect has only the look.
    bool follows = true;
    // From that node, along the world's axes.
    glm::dvec3 offset{0};
    // Default the node's.
    std::optional<glm::dquat> rotation;
    std::optional<uint32_t> layers;
  };

  struct Running {
    EmitterSpec spec;
    sim::Emitter emitter;
    // One is in the latest view, and the others may be in older ones.
    std::vector<std::shared_ptr<sim::SpriteCloud>> clouds{};
    size_t cloud = 0;
    std::optional<uint64_t> cloud_version{};
    uint64_t cloud_number = 0;
  };

  EmitterGroup(std::string id, Anchor anchor) : id_(std::move(id)), anchor_(std::move(anchor)) {}

  // `node` is the pose of the node that it follows, or the identity.
  void Place(const sim::Pose& node);
  // For the next Place.
  void set_offset(const glm::dvec3& offset) { anchor_.offset = offset; }
  // An emitter that it has already, by its name and its effect's, keeps its particles.
  // Prewarming ends early if the call is cancelled.
  void Play(const EmitterSpecs& specs, double most_prewarm_seconds,
            const sim::EmitterSurroundings& around);

  const std::string& id() const { return id_; }
  const Anchor& anchor() const { return anchor_; }
  std::vector<Running>& emitters() { return emitters_; }
  const std::vector<Running>& emitters() const { return emitters_; }
  EmitterSpecs specs() const;
  bool finished() const;
  // The spec of the emitter that Play would keep for it, or null.
  const EmitterSpec* Playing(const EmitterSpec& spec) const;

  void AddTo(ParticleView& view);
  // For a copy that is kept, so that it holds no sprites.
  void DropClouds();

 private:
  sim::Pose PoseOf(const EmitterSpec& spec) const;

  std::string id_;
  Anchor anchor_;
  sim::Pose pose_;
  std::vector<Running> emitters_;
};

}  // namespace scenecast::scene
