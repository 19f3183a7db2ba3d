#include "server/render/index_buffers.h"

#include <bit>
#include <numeric>

namespace scenecast::render {

size_t IndexCountOf(const batch::Draw& draw) {
  return draw.entries *
         (draw.repeated != nullptr ? (*draw.repeated)->indices.size() : size_t{draw.span});
}

Engine::Owned<filament::IndexBuffer> IndexBuffers::Upload(std::vector<uint32_t> indices) {
  const auto data = std::make_shared<const std::vector<uint32_t>>(std::move(indices));
  auto buffer = engine_.Own(filament::IndexBuffer::Builder()
                                .indexCount(data->size())
                                .bufferType(filament::IndexBuffer::IndexType::UINT)
                                .build(*engine_));
  buffer->setBuffer(*engine_, Lend(*data, data));
  engine_.NoteUpload(data->size() * sizeof(uint32_t));
  return buffer;
}

void IndexBuffers::Prepare(std::span<const batch::Draw> draws) {
  ++frame_;
  absl::erase_if(repeated_, [](const auto& entry) { return entry.second.source.expired(); });
  size_t counted = 3 << 10;
  for (const batch::Draw& draw : draws) {
    if (draw.repeated != nullptr) {
      PrepareRepeated(draw);
    } else {
      counted = std::max(counted, IndexCountOf(draw));
    }
  }
  if (repeated_.size() > 2 * batch::kMostRepeated) {
    absl::erase_if(repeated_, [&](const auto& entry) { return entry.second.last_used != frame_; });
  }
  if (counting_ != nullptr && counting_->getIndexCount() >= counted) return;
  std::vector<uint32_t> indices(3 * std::bit_ceil(counted / 3));
  std::iota(indices.begin(), indices.end(), 0);
  counting_ = Upload(std::move(indices));
}

void IndexBuffers::PrepareRepeated(const batch::Draw& draw) {
  const assets::Geometry& geometry = **draw.repeated;
  Repeated& repeated = repeated_[{&geometry, draw.flipped}];
  repeated.last_used = frame_;
  if (!repeated.source.expired() && repeated.buffer->getIndexCount() >= IndexCountOf(draw)) return;
  const size_t most_copies =
      std::max<size_t>(1, batch::kMostRepeatedIndices / geometry.indices.size());
  const size_t copies = std::min<size_t>(std::bit_ceil(draw.entries), most_copies);
  std::vector<uint32_t> indices;
  indices.reserve(copies * geometry.indices.size());
  for (uint32_t copy = 0; copy < copies; ++copy) {
    for (const uint32_t index : geometry.indices) indices.push_back(copy * draw.span + index);
  }
  for (size_t i = 0; draw.flipped && i < indices.size(); i += 3)
    std::swap(indices[i], indices[i + 2]);
  repeated.source = *draw.repeated;
  repeated.buffer = Upload(std::move(indices));
}

filament::IndexBuffer* IndexBuffers::Of(const batch::Draw& draw) const {
  return draw.repeated == nullptr ? counting_.get()
                                  : repeated_.at({draw.repeated->get(), draw.flipped}).buffer.get();
}

void IndexBuffers::Clear() {
  counting_ = nullptr;
  repeated_.clear();
}

}  // namespace scenecast::render
