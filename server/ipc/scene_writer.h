// The server's end of a worker's copy of a scene.
#pragma once

#include "server/ipc/channel.h"
#include "server/ipc/worker.pb.h"
#include "server/scene/scene.h"

namespace scenecast::ipc {

// It sends what a scene has published, with its bodies, trails and particles already simulated. Not
// thread-safe.
class SceneWriter {
 public:
  SceneWriter(std::shared_ptr<scene::Scene> scene, uint64_t id)
      : scene_(std::move(scene)), id_(id), take_changes_(scene_->Follow()) {}

  uint64_t id() const { return id_; }
  // Brings the copy up to the present. The last of it goes out with the channel's next message.
  bool Write(Channel& channel);

 private:
  using Clouds = std::vector<const sim::SpriteCloud*>;

  // Returns about how many bytes it added.
  size_t AddRecord(const scene::Key& key, scene::RecordRef record, SceneUpdate& update);
  // Returns the clouds whose sprites must follow.
  Clouds AddParticles(const scene::ParticleView& view, SceneUpdate::End& end);

  const std::shared_ptr<scene::Scene> scene_;
  const uint64_t id_;
  const std::function<scene::Delta()> take_changes_;
  // What the copy has.
  scene::RecordTable records_;
  std::shared_ptr<const scene::ParticleView> particles_;
};

}  // namespace scenecast::ipc
