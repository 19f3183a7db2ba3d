#include "server/batch/items/slot_table.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include <glm/packing.hpp>

#include "server/assets/float_bits.h"

namespace scenecast::batch {
namespace {

constexpr double kStepsPerMetre = 65536;
// With more scattered writes than this, one upload of all that they span is the cheaper.
constexpr size_t kMostRunsInAPage = 32;

uint32_t Pack(float low, float high) { return glm::packUnorm2x16({low, high}); }
glm::uvec4 Bits(const glm::vec4& numbers) { return BitsOf(numbers); }

}  // namespace

FixedPoint ToFixedPoint(const glm::dvec3& point) {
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

std::vector<glm::uvec4> MappingTexels(const assets::Surface& surface) {
  std::vector<glm::uvec4> texels;
  const auto add = [&](const assets::UvMapping& mapping, uint32_t use) {
    const glm::mat3x2& m = mapping.image_from_uv;
    texels.push_back(Bits({m[0], m[1]}));
    texels.emplace_back(BitsOf(m[2]), mapping.set, use);
  };
  if (surface.map_count() == 0 && surface.shader.code == nullptr && !surface.coated())
    return texels;
  for (const assets::UvMapping& mapping : surface.more.mappings) add(mapping, 0);
  for (const assets::StackedMap& map : surface.more.stack) add(map.mapping, map.use);
  for (const glm::vec4& value : surface.shader.values) texels.push_back(Bits(value));
  if (const assets::SurfaceExtensions& more = surface.more; surface.coated()) {
    const glm::vec2 way(std::cos(more.anisotropy_radians), std::sin(more.anisotropy_radians));
    texels.insert(texels.end(),
                  {Bits({more.absorption, more.thickness}),
                   Bits({way * more.anisotropy, more.ior, more.dispersion}),
                   Bits({more.diffuse_transmission_color, more.diffuse_transmission})});
  }
  return texels;
}

Slot SlotTable::Grow(uint32_t slots) {
  size_ += slots;
  while (pages_.size() * kSlotsPerPage < size_) pages_.push_back(std::make_unique<Page>());
  return size_ - slots;
}

SlotTable::Span SlotTable::AddSpan(std::span<const glm::uvec4> texels) {
  if (texels.empty()) return {};
  const auto used = static_cast<uint32_t>((texels.size() + kTexelsPerSlot - 1) / kTexelsPerSlot);
  Span span{.size = std::bit_ceil(used)};
  if (std::vector<Slot>& free = free_spans_[span.size]; free.empty()) {
    span.first = Grow(span.size);
  } else {
    span.first = free.back();
    free.pop_back();
    stranded_ -= span.size;
  }
  for (uint32_t i = 0; i < used; ++i) {
    const auto rest = texels.subspan(size_t{i} * kTexelsPerSlot);
    Record record{};
    std::copy_n(rest.begin(), std::min(rest.size(), record.size()), record.begin());
    Write(span.first + i, record);
  }
  return span;
}

void SlotTable::Remove(const Span& span) {
  if (span.size > 0) free_spans_[span.size].push_back(span.first);
  stranded_ += span.size;
}

Slot SlotTable::Add() {
  if (free_.empty()) return Grow(1);
  const Slot slot = free_.back();
  free_.pop_back();
  return slot;
}

void SlotTable::Write(Slot slot, const DrawItem& item, bool mirrored) {
  Write(slot, RecordFor(item, mirrored));
}

void SlotTable::SetImages(Slot shadow, Slot first) {
  Record record = RecordOf(shadow);
  record[3].w = first;
  Write(shadow, record);
}

SlotTable::Likeness SlotTable::Compare(Slot slot, const DrawItem& item, bool mirrored) const {
  const Record& held = RecordOf(slot);
  Record wanted = RecordFor(item, mirrored);
  if (wanted == held) return Likeness::kSame;
  wanted[3].w = held[3].w;
  wanted[5].x = held[5].x;
  wanted[5].y = (wanted[5].y & 0xffff0000) | (held[5].y & 0xffff);
  return wanted == held ? Likeness::kRecoloured : Likeness::kOther;
}

glm::vec4 SlotTable::TintOf(Slot slot) const {
  const glm::uvec4& texel = RecordOf(slot)[5];
  return {glm::unpackUnorm2x16(texel.x), glm::unpackUnorm2x16(texel.y)};
}

SlotTable::Record SlotTable::RecordFor(const DrawItem& item, bool mirrored) {
  const glm::mat3 axes(item.world_from_item);
  const FixedPoint origin = ToFixedPoint(item.world_from_item[3]);
  const uint32_t flags = static_cast<uint32_t>(item.facing) | (item.fog ? 4 : 0) |
                         (item.kind.force_opaque ? 8 : 0) | (mirrored ? 16 : 0) |
                         (item.kind.deformed ? 32 : 0) | (item.kind.cap ? 64 : 0) |
                         (item.kind.sensed ? 0 : 128);
  return Record{Bits({axes[0], origin.rest.x}),
                Bits({axes[1], origin.rest.y}),
                Bits({axes[2], origin.rest.z}),
                glm::uvec4(origin.high, IsShadow(item.kind.role) ? kNoSlot : item.kind.material),
                glm::uvec4(origin.low, item.detail),
                glm::uvec4(Pack(item.tint.r, item.tint.g), Pack(item.tint.b, item.tint.a),
                           flags | item.owner << 8,
                           item.kind.role == Role::kSurface ? item.kind.layers : item.receivers)};
}

glm::dmat4 SlotTable::EyeFromItem(Slot slot, const glm::dvec3& eye) const {
  const Record& record = RecordOf(slot);
  glm::dmat4 transform(1);
  for (int axis = 0; axis < 3; ++axis) {
    const glm::dvec4 column = FloatOf(record[axis]);
    const auto steps = static_cast<int64_t>(uint64_t{record[3][axis]} << 32 | record[4][axis]);
    transform[axis] = {glm::dvec3(column), 0};
    transform[3][axis] = static_cast<double>(steps) / kStepsPerMetre - eye[axis] + column.w;
  }
  return transform;
}

void SlotTable::Write(Slot slot, const assets::Surface& surface, Slot mappings) {
  const glm::vec4& base = surface.base_color;
  const assets::SurfaceExtensions& more = surface.more;

  const float root_of_f0 = (more.ior - 1) / (more.ior + 1);
  const glm::vec4 specular = more.gloss_color
                                 ? glm::vec4(*more.gloss_color, 1)
                                 : glm::vec4(root_of_f0 * root_of_f0 * more.specular_color, 0);
  const uint32_t flags = (surface.alpha != assets::Alpha::kIgnored ? 1 : 0) |
                         (surface.blend_mode == assets::BlendMode::kAdditive ? 2 : 0) |
                         (surface.transmits() ? 4 : 0) | (surface.matte_when_rough ? 0 : 8) |
                         (surface.coated() ? 16 : 0);
  const bool has_normals = surface.maps[assets::kNormalMap].image != nullptr;
  Write(slot, Record{glm::uvec4(Pack(base.r, base.g), Pack(base.b, base.a),
                                Pack(surface.metallic, surface.roughness),
                                Pack(surface.alpha_cutoff, 0) | flags << 16),
                     Bits({surface.emissive, more.specular}),
                     Bits({surface.texture_scale, has_normals ? surface.normal_scale : 0,
                           surface.occlusion_strength}),
                     glm::uvec4(mappings, more.stack.size(),
                                Pack(more.clearcoat, more.clearcoat_roughness),
                                Pack(more.transmission, more.iridescence)),
                     glm::uvec4(Pack(more.sheen_color.r, more.sheen_color.g),
                                Pack(more.sheen_color.b, more.sheen_roughness),
                                Pack(specular.r, specular.g), Pack(specular.b, specular.a)),
                     glm::uvec4(BitsOf(glm::vec2(root_of_f0 * root_of_f0, more.film_ior)),
                                glm::packUnorm2x16(more.film_thickness / 1e4F),
                                BitsOf(more.clearcoat_normal_scale))});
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
