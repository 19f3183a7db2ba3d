// The records that shaders read for each item and material. render/materials/snippets/tables.glsl
// is the other half of their layout.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <span>

#include "server/assets/surface.h"
#include "server/batch/items/draw_item.h"

namespace scenecast::batch {

// A point of the world to 2^-16 metres, in the halves of 64-bit integers. A shader subtracts the
// camera's exactly, so the distance from the world's origin costs no precision.
struct FixedPoint {
  glm::uvec3 high{0};
  glm::uvec3 low{0};
  // What that leaves over, in metres.
  glm::vec3 rest{0};
};

FixedPoint ToFixedPoint(const glm::dvec3& point);

class SlotTable {
 public:
  static constexpr uint32_t kTexelsPerSlot = 6;
  // A page is a row of the texture.
  static constexpr uint32_t kSlotsPerPage = 1024;
  using Record = std::array<glm::uvec4, kTexelsPerSlot>;

  Slot Add();
  void Remove(Slot slot) { free_.push_back(slot); }
  // Writing what a slot holds already changes nothing.
  void Write(Slot slot, const DrawItem& item, bool mirrored);
  // `mappings` is the span that its maps' went to.
  void Write(Slot slot, const assets::Surface& surface, Slot mappings);
  // Gives a ground shadow the span that has its ShadowImages, or kNoSlot. Writing it takes that
  // away.
  void SetImages(Slot shadow, Slot first);

  // How an item differs from the one in a slot. To recolour it is to change only its material, or
  // the red, green and blue of its tint.
  enum class Likeness { kSame, kRecoloured, kOther };
  Likeness Compare(Slot slot, const DrawItem& item, bool mirrored) const;

  // Of a slot that holds an item. The first is for one that does not face the camera.
  glm::dmat4 EyeFromItem(Slot slot, const glm::dvec3& eye) const;
  bool FacesCamera(Slot slot) const { return (RecordOf(slot)[5].z & 3) != 0; }
  glm::vec4 TintOf(Slot slot) const;
  Slot OwnerOf(Slot slot) const { return RecordOf(slot)[5].z >> 8; }
  // As in DrawItem.
  uint32_t DetailOf(Slot slot) const { return RecordOf(slot)[4].w; }
  uint32_t ReceiversOf(Slot slot) const { return RecordOf(slot)[5].w; }
  bool IsFogged(Slot slot) const { return (RecordOf(slot)[5].z & 4) != 0; }
  // One of the PosedPrimitive::texels of an item that deforms.
  const glm::uvec4& DeformationTexel(Slot slot, uint32_t texel) const {
    return RecordOf(RecordOf(slot)[4].w + texel / kTexelsPerSlot)[texel % kTexelsPerSlot];
  }
  glm::uvec2 AtlasGrid(Slot slot) const {
    return (glm::uvec2(RecordOf(slot)[4].w) >> glm::uvec2(0, 8) & 255U) + 1U;
  }

  // Slots that follow one another. Shaders read it as one list of texels.
  struct Span {
    Slot first = 0;
    uint32_t size = 0;
  };
  Span AddSpan(std::span<const glm::uvec4> texels);
  // It takes an empty one too.
  void Remove(const Span& span);
  // In the spans that were removed. Only another of the same size can use them again.
  size_t stranded() const { return stranded_; }

  // Slots that lie together in one page.
  struct Run {
    Slot first = 0;
    std::span<const Record> records;
  };
  // What was written since the last call, or with `everything` all that there is.
  std::vector<Run> TakeChanges(bool everything);

  size_t pages() const { return pages_.size(); }
  size_t used() const { return size_ - free_.size() - stranded_; }

 private:
  struct Page {
    std::array<Record, kSlotsPerPage> records{};
    std::vector<uint16_t> written;
  };

  const Record& RecordOf(Slot slot) const {
    return pages_[slot / kSlotsPerPage]->records[slot % kSlotsPerPage];
  }
  static Record RecordFor(const DrawItem& item, bool mirrored);
  Slot Grow(uint32_t slots);
  void Write(Slot slot, const Record& record);

  std::vector<std::unique_ptr<Page>> pages_;
  std::vector<uint32_t> written_pages_;
  std::vector<Slot> free_;
  // By size.
  std::map<uint32_t, std::vector<Slot>> free_spans_;
  size_t stranded_ = 0;
  Slot size_ = 0;
};

// As mapping.glsl reads them. Then come the rest of its coats, or the parameters of its shader: no
// surface has both. Empty for one that has no maps either.
std::vector<glm::uvec4> MappingTexels(const assets::Surface& surface);

}  // namespace scenecast::batch
