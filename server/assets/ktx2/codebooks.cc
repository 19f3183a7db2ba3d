#include "server/assets/ktx2/codebooks.h"

#include "wire/status/status_macros.h"

namespace scenecast::assets::ktx2 {
namespace {

// The image descriptors follow it, and then the four sections in this order.
struct GlobalHeader {
  uint16_t endpoint_count;
  uint16_t selector_count;
  uint32_t endpoints_length;
  uint32_t selectors_length;
  uint32_t tables_length;
  uint32_t extended_length;
};

constexpr std::string_view kGlobalPart = "its global data";

// `base` has five bits a channel, and `intensity` picks ETC1's modifiers.
std::array<Texel, 4> EndpointColors(const std::array<uint32_t, 3>& base, uint32_t intensity) {
  constexpr std::array<std::array<int, 2>, 8> kModifiers = {
      {{2, 8}, {5, 17}, {9, 29}, {13, 42}, {18, 60}, {24, 80}, {33, 106}, {47, 183}}};
  const auto [small, large] = kModifiers[intensity];
  const auto shifted = [&](int modifier) {
    Texel color = {0, 0, 0, 255};
    for (size_t c = 0; c < 3; ++c)
      color[c] = std::clamp(static_cast<int>(base[c] << 3 | base[c] >> 2) + modifier, 0, 255);
    return color;
  };
  return {shifted(-large), shifted(-small), shifted(small), shifted(large)};
}

bool ReadEndpoints(BitReader bits, size_t count, Codebooks& books) {
  std::array<HuffmanTable, 3> color_tables;
  for (HuffmanTable& table : color_tables) table = HuffmanTable::Read(bits);
  const HuffmanTable intensity_table = HuffmanTable::Read(bits);
  const bool grey = bits.Read(1) != 0;
  std::array<uint32_t, 3> base = {16, 16, 16};
  uint32_t intensity = 0;
  while (books.endpoints.size() < count && bits.ok()) {
    intensity = (intensity + intensity_table.Decode(bits)) % 8;
    for (size_t c = 0; c < (grey ? 1 : 3); ++c) {
      const HuffmanTable& table = color_tables[base[c] < 10 ? 0 : base[c] < 22 ? 1 : 2];
      base[c] = (base[c] + table.Decode(bits)) % 32;
    }
    if (grey) base[1] = base[2] = base[0];
    books.endpoints.push_back(EndpointColors(base, intensity));
  }
  return count > 0 && bits.ok();
}

bool ReadSelectors(BitReader bits, size_t count, Codebooks& books) {
  if (bits.Read(2) != 0) return false;
  const bool raw = bits.Read(1) != 0;
  const HuffmanTable delta_table = raw ? HuffmanTable() : HuffmanTable::Read(bits);
  while (books.selectors.size() < count && bits.ok()) {
    const bool delta = !raw && !books.selectors.empty();
    uint32_t selector = delta ? books.selectors.back() : 0;
    for (uint32_t row = 0; row < 4; ++row)
      selector ^= (delta ? delta_table.Decode(bits) & 255 : bits.Read(8)) << 8 * row;
    books.selectors.push_back(selector);
  }
  return count > 0 && bits.ok();
}

bool ReadSliceTables(BitReader bits, Codebooks& books) {
  books.prediction_table = HuffmanTable::Read(bits);
  books.endpoint_delta_table = HuffmanTable::Read(bits);
  books.selector_table = HuffmanTable::Read(bits);
  books.selector_run_table = HuffmanTable::Read(bits);
  books.history_size = bits.Read(13);
  return bits.ok();
}

}  // namespace

absl::StatusOr<ImageDescriptor> ReadFirstImageDescriptor(std::string_view global_data) {
  return StructAt<ImageDescriptor>(global_data, sizeof(GlobalHeader), kGlobalPart);
}

absl::StatusOr<Codebooks> ReadCodebooks(std::string_view global_data) {
  ASSIGN_OR_RETURN(const auto header, StructAt<GlobalHeader>(global_data, 0, kGlobalPart));
  // The last section ends with the data, so the descriptors need not be counted.
  const uint64_t length = uint64_t{header.endpoints_length} + header.selectors_length +
                          header.tables_length + header.extended_length;
  if (sizeof(header) + sizeof(ImageDescriptor) + length > global_data.size())
    return Damaged(kGlobalPart);
  std::string_view left = global_data.substr(global_data.size() - length);
  const auto take = [&](size_t bytes) {
    const BitReader section(left.substr(0, bytes));
    left.remove_prefix(bytes);
    return section;
  };
  Codebooks books;
  if (!ReadEndpoints(take(header.endpoints_length), header.endpoint_count, books))
    return Damaged("its endpoint codebook");
  if (!ReadSelectors(take(header.selectors_length), header.selector_count, books))
    return Damaged("its selector codebook");
  if (!ReadSliceTables(take(header.tables_length), books)) return Damaged("its Huffman tables");
  return books;
}

}  // namespace scenecast::assets::ktx2
