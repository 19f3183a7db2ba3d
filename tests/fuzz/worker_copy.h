// A render worker's copy of a scene, through the messages that would cross its socket.
#pragma once

#include "server/ipc/scene_reader.h"
#include "server/ipc/scene_writer.h"

namespace scenecast::fuzz {

class WorkerCopy {
 public:
  explicit WorkerCopy(const std::shared_ptr<scene::Scene>& scene);

  absl::Status CatchUp();
  // Every record.
  scene::Delta Read() const { return reader_->Follow()(); }
  // With depth and IDs, by a renderer that lasts as long as the process. Returns what is wrong.
  std::string Draw() const;

 private:
  const scene::Services& services_;
  std::optional<ipc::Channel> near_;
  std::optional<ipc::Channel> far_;
  ipc::SceneWriter writer_;
  const std::shared_ptr<ipc::SceneReader> reader_;
};

}  // namespace scenecast::fuzz
