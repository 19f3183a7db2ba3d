// The index buffers of draws. They only number vertices, since shaders fetch the rest.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <filament/IndexBuffer.h>

#include "server/batch/frame_plan.h"
#include "server/render/filament/upload_budget.h"

namespace scenecast::render {

// The indices of one draw.
struct DrawIndices {
  filament::IndexBuffer* buffer = nullptr;
  size_t first = 0;
  size_t count = 0;
};

class IndexBuffers {
 public:
  explicit IndexBuffers(Engine& engine) : engine_(engine) {}

  // Makes those that the draws need. It may drop any others. They are whole if the budget allowed
  // all that it was asked.
  void Prepare(std::span<const batch::Draw> draws, UploadBudget& budget);
  // Then this uploads those of the plan's indexed draws, all at once, since the next plan has
  // others.
  void UploadRanges(const batch::FramePlan& plan);
  DrawIndices Of(const batch::Draw& draw) const;

  void Clear();

 private:
  struct Buffer {
    Engine::Owned<filament::IndexBuffer> indices;
    size_t count = 0;
    size_t filled = 0;
  };
  // A geometry's indices, once for each copy.
  struct Repeated {
    // Tells a living family from a new one at the same address.
    std::weak_ptr<const void> family;
    Buffer buffer;
    uint64_t last_used = 0;
  };

  Buffer NewBuffer(size_t count);
  template <typename IndexAt>
  void Fill(Buffer& buffer, UploadBudget& budget, const IndexAt& index_at);
  void PrepareRepeated(const batch::Draw& draw, UploadBudget& budget);

  Engine& engine_;
  Buffer counting_;
  Buffer listed_;
  // What that starts with.
  struct {
    std::shared_ptr<const uint32_t[]> storage;
    std::span<const uint32_t> indices;
  } uploaded_;
  // Where each of the plan's ranges starts in that, and then where the last ends.
  std::vector<size_t> range_starts_;
  // By family, and whether it is flipped.
  absl::flat_hash_map<std::pair<const void*, bool>, Repeated> repeated_;
  uint64_t frame_ = 0;
};

}  // namespace scenecast::render
