// One texture with what a scene's probes captured, its spots' images and its lights' profiles,
// since a shader has few samplers.
#pragma once

#include "server/render/filament/gpu_textures.h"
#include "server/render/filament/pass_executor.h"
#include "server/render/light_table.h"

namespace scenecast::render {

class ProbeAtlas {
 public:
  explicit ProbeAtlas(Engine& engine) : engine_(engine) {}

  // Call it first in each frame. It forgets all if it needs another size.
  void Fit(std::span<const PlacedProbe> probes, size_t images);

  // `version` changes with anything that a probe can see.
  bool IsCurrent(const PlacedProbe& probe, uint64_t version, bool still) const;
  // `draw` puts what a viewpoint sees on a viewport, and returns false if it cannot yet.
  bool Capture(const PlacedProbe& probe, uint64_t version, PassExecutor& executor,
               const std::function<bool(const scene::Viewpoint&, const Viewport&)>& draw);

  // The layers of the lights' textures, with 0 for those that have none. They are right if the
  // budget allowed all that it was asked.
  std::vector<uint32_t> PlaceImages(const std::vector<batch::PlacedLight>& lights,
                                    PassExecutor& executor, GpuTextures& textures,
                                    UploadBudget& budget);

  // Null if it is empty.
  const Texture* texture() const { return texture_.get(); }

 private:
  struct Captured {
    scene::RecordRef record;
    glm::dmat4 world_from_shape{0};
    uint64_t version = 0;
  };

  // `set_up` also gets the level.
  void Fill(uint32_t layer, const char* material, PassExecutor& executor,
            const std::function<void(MaterialParameters&, uint8_t)>& set_up);

  Engine& engine_;
  Engine::Owned<Texture> texture_;
  // By layer: the probes', and then the images'.
  std::vector<Captured> captured_;
  std::vector<assets::ImageRef> images_;
};

}  // namespace scenecast::render
