// Everything behind the handlers, put together.
#pragma once

#include "scenecast/v1/server.pb.h"
#include "server/api/authenticator.h"
#include "server/base/telemetry/metrics_server.h"
#include "server/fleet/fleet.h"
#include "server/store/data_directory.h"
#include "server/stream/view.h"

namespace scenecast::api {

// Thread-safe. Each member outlives those below it.
struct Backend {
  // It has at most one of the two stores.
  Backend(const Limits& limits, store::DataDirectory data,
          std::unique_ptr<store::SharedStore> shared)
      : limits(limits), data(std::move(data)), shared(std::move(shared)) {}
  Backend(const Backend&) = delete;

  // Empty if it is on its own.
  std::string address_in_fleet() const;
  // Both are null for a server that keeps its scenes in memory.
  store::Store* scene_store() const {
    return shared != nullptr ? &shared->scenes : data.scenes.get();
  }
  const store::BlobBackend* blob_backend() const {
    if (shared != nullptr) return &shared->blobs;
    return data.blobs.get();
  }

  // Drops the assets that have outlived their time. Call it about once a second.
  void SweepAssets();
  // Why it cannot render or cannot store, or OK. For one thread.
  absl::Status CheckHealth();

  const Limits limits;
  const store::DataDirectory data;
  const std::unique_ptr<store::SharedStore> shared;
  telemetry::Timings timings;
  // Of the scenes, that have ended.
  std::atomic<uint64_t> sweeps = 0;
  std::atomic<uint64_t> web_connections = 0;
  // As CheckHealth last found.
  std::atomic<bool> healthy = true;
  // As in ServerInfo. They are set before any call comes.
  std::string web_address;
  std::string web_url;
  // In seconds since 1970. Null for no TLS.
  std::function<uint64_t()> certificate_expiry;
  // When the last backup ended, likewise, or 0.
  std::atomic<uint64_t> last_backup = 0;
  MemoryBudget memory{limits};
  MemoryBudget still_memory{limits, &Limits::max_still_memory_bytes};
  MemoryBudget request_memory{limits, &Limits::max_request_memory_bytes,
                              "bytes for the requests in progress"};
  MemoryBudget scene_memory{limits, &Limits::max_scene_memory_bytes};
  MemoryBudget history_memory{limits, &Limits::max_history_memory_bytes};
  MemoryBudget watches{limits, &Limits::max_watches, "open watches"};
  store::BlobStore blobs{limits, memory, SteadyNow, blob_backend()};
  assets::AssetCache assets{limits, memory, blobs};
  // StartBackend sets these.
  std::unique_ptr<scene::Catalog> scenes;
  // The same, or null.
  fleet::Fleet* fleet = nullptr;
  std::unique_ptr<Authenticator> authenticator;
  std::unique_ptr<scheduler::RenderPool> pool;
  std::unique_ptr<stream::ViewServices> views;
};

}  // namespace scenecast::api
