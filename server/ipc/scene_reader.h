// A worker's copy of a scene, as a SceneWriter sends it.
#pragma once

#include <atomic>
#include <mutex>

#include <absl/container/flat_hash_set.h>

#include "server/ipc/channel.h"
#include "server/ipc/worker.pb.h"
#include "server/model/services.h"
#include "server/render/scene_feed.h"

namespace scenecast::ipc {

// One thread gives it the updates, and the renderer's follows it. That sees only whole ones.
class SceneReader final : public render::SceneFeed {
 public:
  // Records are compiled with `services`, whose limits refuse nothing. `limits` are the server's.
  SceneReader(const scene::Services& services, const Limits& limits)
      : services_(services), limits_(limits) {}

  // It reads from `channel` whatever follows the update. After a failure the copy is of no use.
  absl::Status Take(const SceneUpdate& update, const Channel& channel);
  void Close() { open_ = false; }

  std::function<scene::Delta()> Follow() override;
  assets::AssetCache& assets() const override { return services_.assets; }
  const Limits& limits() const override { return limits_; }
  uint64_t geometry_bytes() const override { return geometry_bytes_; }
  bool observed() const override { return observed_; }
  bool open() const override { return open_; }

 private:
  using CloudRef = std::shared_ptr<sim::SpriteCloud>;

  absl::Status TakeRecords(const SceneUpdate& update);
  absl::StatusOr<scene::ParticleView> ReadParticles(const SceneUpdate::End& end,
                                                    const Channel& channel);
  CloudRef SpareCloud();
  scene::Delta TakeChanges();

  const scene::Services& services_;
  const Limits& limits_;
  std::atomic<uint64_t> geometry_bytes_ = 0;
  std::atomic<bool> observed_ = false;
  std::atomic<bool> open_ = true;

  // For the thread that updates it.
  scene::Records incoming_;
  std::map<uint64_t, std::shared_ptr<const scene::EmitterDesign>> designs_;
  std::map<uint64_t, CloudRef> clouds_;
  // Those of the update before the last. To fill one again saves its page faults.
  std::vector<CloudRef> old_clouds_;

  // Only that thread writes the records, so it reads them with no lock.
  std::mutex mutex_;
  scene::RecordTable records_;
  // With no changes.
  scene::Delta latest_;
  // Since the follower last took them. Nothing if it needs all.
  std::optional<absl::flat_hash_set<scene::Key>> changed_;
};

}  // namespace scenecast::ipc
