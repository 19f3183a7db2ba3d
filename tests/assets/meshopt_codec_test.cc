// Version 1 of meshopt's attribute bitstream, and its colour filter.

#include "server/assets/gltf/meshopt_codec.h"

#include <optional>

#include <gtest/gtest.h>

#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

std::optional<std::string> UnpackedV1(std::string_view packed, size_t count, size_t stride) {
  std::string decoded(count * stride, '?');
  if (!assets::gltf::DecodeAttributesV1(packed, count, stride, decoded)) return std::nullopt;
  return decoded;
}

// A stream whose elements are one word.
std::string PackedV1(const std::vector<uint8_t>& blocks, uint32_t baseline, uint8_t mode) {
  return "\xa1" + Bytes(blocks) + std::string(19, '\0') + Bytes<uint32_t>({baseline}) +
         static_cast<char>(mode);
}

template <typename Component>
std::string ColorFiltered(const std::vector<Component>& stored) {
  std::string bytes = Bytes(stored);
  assets::gltf::DecodeColorFilter(bytes, 4 * sizeof(Component));
  return bytes;
}

// meshoptimizer packed these into two blocks, with every channel mode and every control mode.
TEST(MeshoptCodec, GivesBackWhatTheEncoderPacked) {
  std::vector<uint32_t> words;
  for (uint32_t i = 0; i < 300; ++i) {
    const uint32_t noise = i * i * 2654435761U;
    words.push_back(i / 40 | (i * 3 & 255) << 8 | (i * i / 64 & 255) << 16 | 7 << 24);
    words.push_back(((i * 200 + (noise >> 26)) & 65535) | (60000 - (i * i + 1) / 2) << 16);
    words.push_back(0x12345678 ^ noise >> 24 << 21);
    words.push_back(noise >> 24 | (i < 100 ? noise >> 16 & 255 : i & 1) << 8);
  }
  EXPECT_EQ(UnpackedV1(ReadSource("tests/fuzz/assets/attributes-v1.meshopt"), 300, 16),
            Bytes(words));
}

TEST(MeshoptCodec, EachChannelModeAppliesItsDeltas) {
  // The lowest byte has the literal deltas 2 and 3, which zigzag makes 1 and -2.
  const std::vector<uint8_t> block = {0b10101011, 2, 3};
  EXPECT_EQ(UnpackedV1(PackedV1(block, 0x01FF, 0), 2, 4), Bytes<uint32_t>({0x0100, 0x01FE}));
  EXPECT_EQ(UnpackedV1(PackedV1(block, 0x01FF, 1), 2, 4), Bytes<uint32_t>({0x0200, 0x01FE}));
  EXPECT_EQ(UnpackedV1(PackedV1(block, 0x01FF, 2), 2, 4), Bytes<uint32_t>({0x01FD, 0x01FE}));
  EXPECT_EQ(UnpackedV1(PackedV1(block, 0x01FF, 0xC2), 2, 4), Bytes<uint32_t>({0x2001FF, 0x1001FF}));
  EXPECT_FALSE(UnpackedV1(PackedV1(block, 0, 3), 2, 4));
  EXPECT_FALSE(UnpackedV1(PackedV1(block, 0, 0x10), 2, 4));
}

TEST(MeshoptCodec, ABlockThatNeverChangesTakesOneByteAWord) {
  EXPECT_EQ(UnpackedV1(PackedV1(std::vector<uint8_t>(10, 0b10101010), 77, 0), 2560, 4),
            Bytes(std::vector<uint32_t>(2560, 77)));
}

TEST(MeshoptCodec, DataOfTheWrongLengthOrVersionIsRefused) {
  const std::string packed = ReadSource("tests/fuzz/assets/attributes-v1.meshopt");
  const std::string tail = packed.substr(packed.size() - 24);
  for (size_t length = 0; length < packed.size() - tail.size(); ++length) {
    ASSERT_FALSE(UnpackedV1(packed.substr(0, length), 300, 16)) << length;
    ASSERT_FALSE(UnpackedV1(packed.substr(0, length) + tail, 300, 16)) << length;
  }
  EXPECT_FALSE(UnpackedV1(packed + tail, 300, 16));
  EXPECT_FALSE(UnpackedV1(packed, 256, 16));
  EXPECT_FALSE(UnpackedV1("\xa0" + packed.substr(1), 300, 16));
}

// The results are meshoptimizer's, for precisions of 8, 5 and 12 bits.
TEST(MeshoptCodec, TheColorFilterWidensYcocgToRgba) {
  EXPECT_EQ(ColorFiltered<uint8_t>({144, 95, 241, 223, 83, 141, 224, 255}),
            Bytes<uint8_t>({254, 129, 64, 191, 0, 51, 230, 255}));
  EXPECT_EQ(ColorFiltered<uint8_t>({18, 11, 255, 27, 10, 242, 252, 31}),
            Bytes<uint8_t>({247, 140, 66, 189, 0, 49, 230, 255}));
  EXPECT_EQ(ColorFiltered<uint16_t>({2304, 1535, 65281, 3583, 1331, 63693, 65024, 4095}),
            Bytes<uint16_t>({65519, 32792, 16388, 49147, 0, 13107, 58990, 65535}));
}

TEST(MeshoptCodec, TheColorFilterClampsWhatIsOutOfRange) {
  EXPECT_EQ(ColorFiltered<uint8_t>({200, 127, 0, 255, 0, 9, 0, 0}),
            Bytes<uint8_t>({255, 200, 73, 255, 255, 0, 0, 0}));
}

}  // namespace
}  // namespace scenecast::test
