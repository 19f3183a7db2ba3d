// The viewer's event loop.
#pragma once

#include <scenecast/client.h>

namespace scenecast::viewer {

struct ViewerOptions {
  // The window starts at the shot's size.
  ViewOptions view;
  bool full_screen = false;
  // It fills the screen and has no keys, panels or selection of its own, for a kiosk.
  bool locked = false;
  // What holds its camera, and sends it home.
  Controller limits{};
  std::string author{};
  // As in ServerInfo.
  std::string subtree{};
  // Multiplies the size of its text.
  float ui_scale = 1;
};

// Shows the scene until the window is closed. An error says why it could not go on.
absl::Status RunViewer(const Client& client, const RemoteScene& scene,
                       const ViewerOptions& options);

}  // namespace scenecast::viewer
