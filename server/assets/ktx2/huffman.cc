#include "server/assets/ktx2/huffman.h"

#include <algorithm>
#include <array>

namespace scenecast::assets::ktx2 {
namespace {

constexpr uint32_t kLongestCode = 16;

// A table's code lengths are themselves coded. Symbols above kLongestCode stand for these runs.
struct LengthRun {
  bool of_zeros;
  uint32_t shortest;
  uint32_t extra_bits;
};
constexpr std::array<LengthRun, 4> kLengthRuns = {
    {{true, 3, 3}, {true, 11, 7}, {false, 3, 2}, {false, 7, 7}}};
constexpr std::array<uint8_t, 21> kLengthSymbolOrder = {17, 18, 19, 20, 0,  8, 7,  9, 6,  10, 5,
                                                        11, 4,  12, 3,  13, 2, 14, 1, 15, 16};

uint32_t ReverseBits(uint32_t code, uint32_t length) {
  uint32_t reversed = 0;
  for (uint32_t i = 0; i < length; ++i) reversed = reversed << 1 | (code >> i & 1);
  return reversed;
}

}  // namespace

HuffmanTable::HuffmanTable(std::span<const uint8_t> lengths, BitReader& bits)
    : longest_(std::ranges::max(lengths)), entries_(size_t{1} << longest_) {
  uint32_t code = 0;
  for (uint32_t length = 1; length <= longest_; ++length, code *= 2) {
    for (size_t symbol = 0; symbol < lengths.size(); ++symbol) {
      if (lengths[symbol] != length) continue;
      if (code >> length != 0) {
        bits.Fail();
        return;
      }
      for (size_t i = ReverseBits(code++, length); i < entries_.size(); i += size_t{1} << length)
        entries_[i] = {static_cast<uint16_t>(symbol), static_cast<uint16_t>(length)};
    }
  }
}

HuffmanTable HuffmanTable::Read(BitReader& bits) {
  const size_t symbols = bits.Read(14);
  if (symbols == 0) return {};
  std::array<uint8_t, kLengthSymbolOrder.size()> length_lengths{};
  const size_t stored = bits.Read(5);
  if (stored > length_lengths.size()) bits.Fail();
  for (size_t i = 0; i < stored && bits.ok(); ++i)
    length_lengths[kLengthSymbolOrder[i]] = bits.Read(3);
  const HuffmanTable length_table(length_lengths, bits);

  std::vector<uint8_t> lengths;
  while (lengths.size() < symbols && bits.ok()) {
    const uint32_t symbol = length_table.Decode(bits);
    if (symbol <= kLongestCode) {
      lengths.push_back(symbol);
      continue;
    }
    const LengthRun& run = kLengthRuns[symbol - kLongestCode - 1];
    const uint8_t length = run.of_zeros || lengths.empty() ? 0 : lengths.back();
    if (!run.of_zeros && length == 0) bits.Fail();
    lengths.insert(lengths.end(), run.shortest + bits.Read(run.extra_bits), length);
  }
  if (lengths.size() != symbols) bits.Fail();
  return bits.ok() ? HuffmanTable(lengths, bits) : HuffmanTable();
}

}  // namespace scenecast::assets::ktx2
