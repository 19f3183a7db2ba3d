// The viewer's event loop.
#pragma once

#include <scenecast/client.h>

namespace scenecast::viewer {

// Shows the scene until the window is closed. An error says why it could not go on. The window
// starts at the shot's size.
absl::Status RunViewer(const Client& client, const RemoteScene& scene, const ViewOptions& options);

}  // namespace scenecast::viewer
