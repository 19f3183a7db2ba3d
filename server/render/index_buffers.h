// The index buffers of draws. They only number vertices, since shaders fetch the rest.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <filament/IndexBuffer.h>

#include "server/batch/frame_plan.h"
#include "server/render/engine.h"

namespace scenecast::render {

// How many indices a draw has.
size_t IndexCountOf(const batch::Draw& draw);

class IndexBuffers {
 public:
  explicit IndexBuffers(Engine& engine) : engine_(engine) {}

  // Makes those that the draws need. It may drop any others.
  void Prepare(std::span<const batch::Draw> draws);
  filament::IndexBuffer* Of(const batch::Draw& draw) const;
  // 0, 1, 2 and so on, at least to 2.
  filament::IndexBuffer* counting() const { return counting_.get(); }

  void Clear();

 private:
  // A geometry's indices, once for each copy.
  struct Repeated {
    // Tells a living geometry from a new one at the same address.
    std::weak_ptr<const assets::Geometry> source;
    Engine::Owned<filament::IndexBuffer> buffer;
    uint64_t last_used = 0;
  };

  Engine::Owned<filament::IndexBuffer> Upload(std::vector<uint32_t> indices);
  void PrepareRepeated(const batch::Draw& draw);

  Engine& engine_;
  Engine::Owned<filament::IndexBuffer> counting_;
  // By geometry, and whether it is flipped.
  absl::flat_hash_map<std::pair<const assets::Geometry*, bool>, Repeated> repeated_;
  uint64_t frame_ = 0;
};

}  // namespace scenecast::render
