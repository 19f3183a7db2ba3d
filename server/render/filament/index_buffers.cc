#include "server/render/filament/index_buffers.h"

#include <bit>

namespace scenecast::render {

namespace {

// Of a mixed or a repeated one.
size_t IndexCountOf(const batch::Draw& draw) {
  return draw.entries *
         (draw.repeated != nullptr ? (*draw.repeated)->indices.size() : size_t{draw.span});
}

}  // namespace

IndexBuffers::Buffer IndexBuffers::NewBuffer(size_t count) {
  return {engine_.Own(filament::IndexBuffer::Builder()
                          .indexCount(count)
                          .bufferType(filament::IndexBuffer::IndexType::UINT)
                          .build(*engine_)),
          count};
}

template <typename IndexAt>
void IndexBuffers::Fill(Buffer& buffer, UploadBudget& budget, const IndexAt& index_at) {
  while (buffer.filled < buffer.count &&
         budget.Allows((buffer.count - buffer.filled) * sizeof(uint32_t))) {
    auto indices = std::make_shared<std::vector<uint32_t>>(
        std::min(buffer.count - buffer.filled, kUploadStepBytes / sizeof(uint32_t)));
    const size_t offset = buffer.filled * sizeof(uint32_t);
    for (uint32_t& index : *indices) index = index_at(buffer.filled++);
    buffer.indices->setBuffer(*engine_, Lend(*indices, indices), offset);
    engine_.NoteUpload(indices->size() * sizeof(uint32_t));
  }
}

void IndexBuffers::Prepare(std::span<const batch::Draw> draws, UploadBudget& budget) {
  ++frame_;
  absl::erase_if(repeated_, [](const auto& entry) { return entry.second.family.expired(); });
  size_t counted = 3 << 10;
  for (const batch::Draw& draw : draws) {
    if (draw.repeated != nullptr) {
      PrepareRepeated(draw, budget);
    } else if (draw.kind == batch::Draw::Kind::kMixed) {
      counted = std::max(counted, IndexCountOf(draw));
    }
  }
  if (repeated_.size() > 2 * batch::kMostRepeated) {
    absl::erase_if(repeated_, [&](const auto& entry) { return entry.second.last_used != frame_; });
  }
  if (counting_.count < counted) counting_ = NewBuffer(3 * std::bit_ceil(counted / 3));
  // A frame that needs only its start must not wait for the rest.
  if (counting_.filled < counted) Fill(counting_, budget, [](uint32_t i) { return i; });
}

void IndexBuffers::PrepareRepeated(const batch::Draw& draw, UploadBudget& budget) {
  const std::vector<uint32_t>& indices = (*draw.repeated)->indices;
  const std::shared_ptr<const void> family = assets::FamilyOf(*draw.repeated);
  Repeated& repeated = repeated_[{family.get(), draw.flipped}];
  repeated.last_used = frame_;
  if (repeated.family.expired() || repeated.buffer.count < IndexCountOf(draw)) {
    const size_t most_copies = std::max<size_t>(1, batch::kMostRepeatedIndices / indices.size());
    const size_t count =
        indices.size() * std::min<size_t>(std::bit_ceil(draw.entries), most_copies);
    if (!budget.Makes(count * sizeof(uint32_t), [&] { repeated.buffer = NewBuffer(count); }))
      return;
    repeated.family = family;
  }
  Fill(repeated.buffer, budget, [&, each = static_cast<uint32_t>(indices.size())](uint32_t i) {
    if (draw.flipped && draw.state.point_size == 0) i += 2 - 2 * (i % 3);
    return i / each * draw.span + indices[i % each];
  });
}

void IndexBuffers::UploadRanges(const batch::FramePlan& plan) {
  range_starts_ = {0};
  for (const batch::IndexRange& range : plan.ranges)
    range_starts_.push_back(range_starts_.back() + range.size());
  const size_t count = range_starts_.back();
  if (count == 0) return;
  if (listed_.count < count) {
    listed_ = NewBuffer(count + count / 4);
    uploaded_ = {};
  }
  const std::shared_ptr<uint32_t[]> indices = std::make_unique_for_overwrite<uint32_t[]>(count);
  for (const batch::Draw& draw : plan.draws) {
    for (uint32_t i = 0; draw.kind == batch::Draw::Kind::kIndexed && i < draw.entries; ++i) {
      const batch::IndexRange& range = plan.ranges[draw.first_range + i];
      uint32_t* out = indices.get() + range_starts_[draw.first_range + i];
      std::ranges::transform(range, out, [base = i * draw.span](uint32_t n) { return base + n; });
      if (plan.list[draw.first_entry + i].flipped == 0 || draw.state.point_size > 0) continue;
      for (size_t first = 0; first < range.size(); first += 3)
        std::swap(out[first], out[first + 2]);
    }
  }
  // With a still camera, most edits leave them as they were.
  if (std::ranges::equal(uploaded_.indices, std::span(indices.get(), count))) return;
  uploaded_ = {indices, {indices.get(), count}};
  listed_.indices->setBuffer(*engine_, Lend(std::span(indices.get(), count), indices));
  engine_.NoteUpload(count * sizeof(uint32_t));
}

DrawIndices IndexBuffers::Of(const batch::Draw& draw) const {
  if (draw.kind == batch::Draw::Kind::kIndexed) {
    const size_t first = range_starts_[draw.first_range];
    return {listed_.indices.get(), first, range_starts_[draw.first_range + draw.entries] - first};
  }
  const Buffer& buffer =
      draw.repeated == nullptr
          ? counting_
          : repeated_.at({assets::FamilyOf(*draw.repeated).get(), draw.flipped}).buffer;
  return {buffer.indices.get(), 0, IndexCountOf(draw)};
}

void IndexBuffers::Clear() {
  counting_ = {};
  listed_ = {};
  uploaded_ = {};
  repeated_.clear();
}

}  // namespace scenecast::render
