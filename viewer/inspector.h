// Shows the selected node, and edits it.
#pragma once

#include "viewer/session.h"
#include "viewer/worker.h"

namespace scenecast::viewer {

// It must outlive the sequels that the worker runs.
class Inspector {
 public:
  Inspector(Worker& worker, Notify notify) : worker_(worker), notify_(std::move(notify)) {}

  // While the Gui draws. `revision` is that of the node's last change.
  void Draw(const RemoteScene& scene, const std::string& id, uint64_t revision);
  // A waiting commit of the same name gives way to it.
  void Commit(const RemoteScene& scene, const std::string& name, const Edit& edit);

 private:
  using Subject = std::pair<std::string, std::string>;

  void Load(const RemoteScene& scene, const Subject& subject);
  void DrawFields(const RemoteScene& scene);
  void DrawText(const RemoteScene& scene);
  Worker::Sequel Report(const absl::Status& status) const;

  Worker& worker_;
  const Notify notify_;
  // Its scene's name and its ID.
  Subject subject_;
  uint64_t revision_ = 0;
  // Nothing until it has been read.
  std::optional<Node> node_;
  // In degrees. It is kept, since other angles may give the same rotation.
  glm::dvec3 angles_{0};
  // A scene file, with room to grow. Empty if the node is too large for that.
  std::string text_;
  bool text_edited_ = false;
};

}  // namespace scenecast::viewer
