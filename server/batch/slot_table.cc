#include "server/batch/slot_table.h"

#include <algorithm>
#include <numeric>

#include <glm/packing.hpp>

namespace scenecast::batch {
namespace {

// With more scattered writes than this, one upload of all that they span is the cheaper.
constexpr size_t kMostRunsInAPage = 32;

uint32_t Pack(float low, float high) { return glm::packUnorm2x16({low, high}); }
glm::uvec4 Bits(const glm::vec4& numbers) { return glm::floatBitsToUint(numbers); }

}  // namespace

FixedPoint ToFixedPoint(const glm::dvec3& point) {
  constexpr double kStepsPerMetre = 65536;
  // The difference of any two must fit as well.
  constexpr double kMostSteps = 0x1p61;
  FixedPoint fixed;
  for (int axis = 0; axis < 3; ++axis) {
    const double steps =
        std::clamp(std::round(point[axis] * kStepsPerMetre), -kMostSteps, kMostSteps);
    const auto bits = static_cast<uint64_t>(static_cast<int64_t>(steps));
    fixed.high[axis] = bits >> 32;
    fixed.low[axis] = static_cast<uint32_t>(bits);
    fixed.rest[axis] = static_cast<float>(point[axis] - steps / kStepsPerMetre);
  }
  return fixed;
}

Slot SlotTable::Add() {
  if (free_.empty()) {
    if (size_ % kSlotsPerPage == 0) pages_.push_back(std::make_unique<Page>());
    return size_++;
  }
  const Slot slot = free_.back();
  free_.pop_back();
  return slot;
}

void SlotTable::Write(Slot slot, const Piece& piece, bool mirrored) {
  const glm::mat3 axes(piece.world_from_piece);
  const FixedPoint origin = ToFixedPoint(piece.world_from_piece[3]);
  const uint32_t flags = static_cast<uint32_t>(piece.facing) | (piece.fog ? 4 : 0) |
                         (piece.kind.force_opaque ? 8 : 0) | (mirrored ? 16 : 0);
  Write(slot, Record{Bits({axes[0], origin.rest.x}), Bits({axes[1], origin.rest.y}),
                     Bits({axes[2], origin.rest.z}), glm::uvec4(origin.high, piece.kind.material),
                     glm::uvec4(origin.low, piece.detail),
                     glm::uvec4(
                         Pack(piece.tint.r, piece.tint.g), Pack(piece.tint.b, piece.tint.a),
                         flags | piece.owner << 8,
                         piece.kind.role == Role::kSurface ? piece.kind.layers : piece.receivers)});
}

void SlotTable::Write(Slot slot, const assets::Surface& surface) {
  const glm::vec4& base = surface.base_color;
  const uint32_t flags = (surface.alpha != assets::Alpha::kIgnored ? 1 : 0) |
                         (surface.blend_mode == assets::BlendMode::kAdditive ? 2 : 0);
  const bool has_normals = surface.maps[assets::kNormalMap].image != nullptr;
  Write(slot, Record{glm::uvec4(Pack(base.r, base.g), Pack(base.b, base.a),
                                Pack(surface.metallic, surface.roughness),
                                Pack(surface.alpha_cutoff, 0) | flags << 16),
                     Bits({surface.emissive, 0}),
                     Bits({surface.texture_scale, has_normals ? surface.normal_scale : 0,
                           surface.occlusion_strength}),
                     glm::uvec4(0), glm::uvec4(0), glm::uvec4(0)});
}

void SlotTable::Write(Slot slot, const Record& record) {
  Page& page = *pages_[slot / kSlotsPerPage];
  if (std::exchange(page.records[slot % kSlotsPerPage], record) == record) return;
  if (page.written.empty()) written_pages_.push_back(slot / kSlotsPerPage);
  page.written.push_back(slot % kSlotsPerPage);
}

std::vector<SlotTable::Run> SlotTable::TakeChanges(bool everything) {
  std::vector<Run> runs;
  const auto add = [&](uint32_t page, uint32_t first, uint32_t end) {
    runs.push_back({page * kSlotsPerPage + first,
                    std::span(pages_[page]->records).subspan(first, end - first)});
  };
  for (const uint32_t page : std::exchange(written_pages_, {})) {
    std::vector<uint16_t> written = std::exchange(pages_[page]->written, {});
    if (everything) continue;
    std::ranges::sort(written);
    const size_t earlier_runs = runs.size();
    for (size_t first = 0, last = 0; first < written.size(); first = ++last) {
      while (last + 1 < written.size() && written[last + 1] <= written[last] + 1) ++last;
      add(page, written[first], written[last] + 1);
    }
    if (runs.size() - earlier_runs <= kMostRunsInAPage) continue;
    runs.resize(earlier_runs);
    add(page, written.front(), written.back() + 1);
  }
  for (uint32_t page = 0; everything && page < pages_.size(); ++page) {
    add(page, 0, std::min(kSlotsPerPage, size_ - page * kSlotsPerPage));
  }
  return runs;
}

}  // namespace scenecast::batch
