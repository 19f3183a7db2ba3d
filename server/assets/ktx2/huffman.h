// The canonical Huffman codes of BasisLZ.
#pragma once

#include <span>
#include <vector>

#include "server/assets/ktx2/reading.h"

namespace scenecast::assets::ktx2 {

// Damage, in a table or in what it decodes, fails the BitReader.
class HuffmanTable {
 public:
  // It has no codes.
  HuffmanTable() = default;

  static HuffmanTable Read(BitReader& bits);

  uint32_t Decode(BitReader& bits) const {
    const Entry entry = entries_[bits.Peek(longest_)];
    if (entry.length == 0) bits.Fail();
    bits.Skip(entry.length);
    return entry.symbol;
  }

 private:
  struct Entry {
    uint16_t symbol = 0;
    uint16_t length = 0;
  };

  // From the length of each symbol's code, which is 0 for a symbol that is not used.
  HuffmanTable(std::span<const uint8_t> lengths, BitReader& bits);

  uint32_t longest_ = 0;
  // One for each value that the next `longest_` bits can have.
  std::vector<Entry> entries_{Entry{}};
};

}  // namespace scenecast::assets::ktx2
