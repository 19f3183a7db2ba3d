// Stands in for a renderer that could not be made again, and gives the reason to each caller.
#pragma once

#include "server/render/renderer.h"

namespace scenecast::render {

class FailedRenderer : public Renderer {
 public:
  explicit FailedRenderer(absl::Status cause) : cause_(std::move(cause)) {}

  const DeviceInfo& device() const override { return device_; }
  bool gpu_path() const override { return false; }
  absl::Status status() override { return cause_; }
  absl::StatusOr<PendingRef> Submit(const SceneRef& /*scene*/, const ShotRef& /*shot*/,
                                    const RenderOptions& /*options*/) override {
    return cause_;
  }
  absl::StatusOr<std::optional<PickResult>> Pick(
      const SceneRef& /*scene*/, const ShotRef& /*shot*/, std::optional<uint64_t> /*moment*/,
      std::span<const scene::Sightline> /*lines*/) override {
    return cause_;
  }
  std::pair<scene::Position, assets::Bounds> Measure(const SceneRef& /*scene*/,
                                                     const ShotRef& /*shot*/,
                                                     const std::string& /*node*/) override {
    return {};
  }
  void Synchronize(const SceneRef& /*scene*/, const ShotRef& /*shot*/) override {}
  void Trim() override {}
  RendererStats stats() const override { return {}; }

 private:
  const absl::Status cause_;
  const DeviceInfo device_{};
};

}  // namespace scenecast::render
