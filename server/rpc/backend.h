// Everything behind the RPC handlers, put together.
#pragma once

#include "scenecast/v1/server.pb.h"
#include "server/scene/scene_registry.h"
#include "server/stream/view.h"

namespace scenecast::rpc {

// Thread-safe. Each member outlives those below it.
struct Backend {
  Backend(const Limits& limits, std::unique_ptr<stream::RenderThread> render_thread,
          std::vector<std::string> h264_encoders);
  Backend(const Backend&) = delete;

  v1::ServerInfo Info() const;
  v1::Stats Stats() const;

  // Drops whatever has outlived its time. Call it about once a second.
  void Sweep();

  const Limits limits;
  MemoryBudget memory;
  MemoryBudget still_memory;
  store::BlobStore blobs;
  assets::AssetCache assets;
  scene::SceneRegistry scenes;
  const std::unique_ptr<stream::RenderThread> render_thread;
  stream::ViewServices views;
};

}  // namespace scenecast::rpc
