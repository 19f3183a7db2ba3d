// The bar at the window's side: the scenes, the view's settings, the tree of nodes and the
// inspector.
#pragma once

#include "viewer/inspector.h"
#include "viewer/outline.h"
#include "viewer/review/part_tree.h"

namespace scenecast::viewer {

class Panels {
 public:
  // Its width in points, at a scale of 1.
  static constexpr float kWidth = 300;

  Panels(Client client, Worker& worker, const Notify& notify)
      : client_(std::move(client)), worker_(worker), inspector_(worker, notify), parts_(worker) {}

  bool shown() const { return outline_.has_value(); }
  // Also for another scene.
  void Show(const RemoteScene& scene);
  void Hide() { outline_.reset(); }

  // While the Gui draws. Returns the name of a scene that was chosen.
  std::optional<std::string> Draw(Session& session, float width);

 private:
  std::optional<std::string> DrawScenes(const Session& session);
  void DrawNodes(const Outline::Tree& tree, Session& session);
  // `open` are the nodes to unfold, and to scroll to.
  void DrawBranch(const Outline::Tree& tree, const std::string& parent,
                  const std::set<std::string>& open, Session& session);

  const Client client_;
  Worker& worker_;
  Inspector inspector_;
  PartTree parts_;
  std::optional<Outline> outline_;
  std::vector<std::string> scenes_;
  std::array<char, 128> search_{};
  // The selection that the tree was last opened to.
  std::string revealed_;
};

}  // namespace scenecast::viewer
