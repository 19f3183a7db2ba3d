// The scene that latency is measured with, on a server and in the benchmark's own process.
#pragma once

#include <scenecast/player.h>
#include <scenecast/scenecast.h>

#include "server/render/renderer.h"
#include "tests/bench/local_scene.h"
#include "tests/support/programs.h"

namespace scenecast::bench {

// The example scene boxes.json, built in.
extern const char* const kBoxesJson;

// One box goes round above the others. paraview_peer.py has the same moves.
Edit MoveOf(int step);

// A server of its own on loopback, with one H.264 view.
class ServedBoxes {
 public:
  struct Shown {
    Frame frame;
    // From the start of the commit: until its answer, and until the frame was decoded.
    double commit_ms = 0;
    double total_ms = 0;
  };

  static absl::StatusOr<ServedBoxes> Start(const std::string& device, bool full_redraw);

  absl::StatusOr<Shown> Show(const Edit& edit);

  test::TestServer server;
  Client client;
  RemoteScene scene;
  Player player;
};

// The bare render: a plain, full redraw by the same renderer, and its readback.
class BareBoxes {
 public:
  absl::Status Start(const std::string& device);
  absl::Status Commit(const Edit& edit) { return scene_.Commit(scene_.Stamp(edit)); }
  absl::StatusOr<image::Bitmap> Render();

 private:
  LocalScene scene_;
  std::unique_ptr<render::Renderer> renderer_;
};

// Over red, green and blue, so that the loss from subsampled colour counts.
double MeanSquaredError(const std::vector<uint8_t>& a, const std::vector<uint8_t>& b);

}  // namespace scenecast::bench
