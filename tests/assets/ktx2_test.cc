// KTX2 textures. The digests are of what Basis Universal's transcoder makes of the same files.

#include <cstring>
#include <random>

#include <gtest/gtest.h>

#include "server/assets/ktx2/container.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

// Where some fields are in a file.
enum Ktx2Field : size_t {
  kKtx2VkFormat = 12,
  kKtx2Width = 20,
  kKtx2Height = 24,
  kKtx2Depth = 28,
  kKtx2Layers = 32,
  kKtx2Scheme = 44,
  kKtx2DescriptorOffset = 48,
  kKtx2GlobalOffset = 64,
  kKtx2LevelLength = 88,
};

std::string Ktx2Sample(const std::string& name) {
  return ReadSource("tests/fuzz/assets/" + name + ".ktx2");
}

uint32_t Ktx2Word(const std::string& file, size_t field) {
  uint32_t value = 0;
  std::memcpy(&value, &file.at(field), sizeof(value));
  return value;
}

std::string Ktx2With(std::string file, size_t field, uint32_t value) {
  std::memcpy(&file.at(field), &value, sizeof(value));
  return file;
}

std::string Ktx2WithChannels(std::string file, const std::vector<char>& ids) {
  for (size_t i = 0; i < ids.size(); ++i)
    file.at(Ktx2Word(file, kKtx2DescriptorOffset) + 31 + 16 * i) = ids[i];
  return file;
}

// One texel wide and two high.
std::string UncompressedKtx2(uint32_t vk_format, const std::string& level) {
  const auto length = static_cast<uint32_t>(level.size());
  return "\xABKTX 20\xBB\r\n\x1A\n" + Bytes<uint32_t>({vk_format, 1, 1, 2, 0, 0, 1, 1, 0}) +
         std::string(32, '\0') + Bytes<uint32_t>({104, 0, length, 0, length, 0}) + level;
}

// The same in a Zstandard frame of one raw block, which must be under 32 bytes.
std::string ZstandardKtx2(uint32_t vk_format, const std::string& level, int window_log = 10) {
  const std::string frame = "\x28\xB5\x2F\xFD" +
                            std::string{0, static_cast<char>((window_log - 10) * 8),
                                        static_cast<char>(level.size() * 8 + 1), 0, 0} +
                            level;
  return Ktx2With(UncompressedKtx2(vk_format, frame), kKtx2Scheme, 2);
}

std::string Ktx2Texels(const std::string& file) {
  const absl::StatusOr<image::Bitmap> bitmap = assets::DecodeKtx2(file);
  EXPECT_TRUE(bitmap.ok()) << bitmap.status();
  return bitmap.ok() ? Bytes(bitmap->rgba) : "";
}

// FNV-1a.
uint32_t Ktx2Digest(const std::string& file) {
  uint32_t digest = 2166136261;
  for (const char byte : Ktx2Texels(file))
    digest = (digest ^ static_cast<uint8_t>(byte)) * 16777619;
  return digest;
}

testing::AssertionResult Ktx2IsRefused(const std::string& file, const std::string& text) {
  const absl::Status status = assets::DecodeKtx2(file).status();
  if (absl::IsInvalidArgument(status) &&
      std::string(status.message()).find(text) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << status;
}

TEST(Ktx2, BothEncodingsGiveBackARampOfAnOddSize) {
  for (const auto& [name, tolerance] : {std::pair("ramp-etc1s", 24), {"ramp-uastc", 8}}) {
    const std::string file = Ktx2Sample(name);
    EXPECT_TRUE(assets::IsKtx2(file));
    EXPECT_EQ(assets::Ktx2Size(file).value(), (image::Size{37, 22}));
    const image::Bitmap bitmap = assets::DecodeKtx2(file).value();
    ASSERT_EQ(bitmap.size, (image::Size{37, 22}));
    ASSERT_EQ(bitmap.rgba.size(), 4 * bitmap.size.pixels());
    for (size_t i = 0; i < bitmap.rgba.size(); ++i) {
      const size_t x = i / 4 % 37;
      const size_t y = i / 4 / 37;
      const std::array wanted = {40 + 4 * x, 30 + 5 * y, 220 - 2 * x - 3 * y, 255 - 3 * x - 2 * y};
      ASSERT_NEAR(bitmap.rgba[i], wanted[i % 4], tolerance) << name << " at " << x << ", " << y;
    }
  }
}

TEST(Ktx2, Etc1sMatchesTheReferenceExactly) {
  EXPECT_EQ(Ktx2Digest(Ktx2Sample("ramp-etc1s")), 0xEA6FDFCF);
  // It has grey endpoints and long runs.
  EXPECT_EQ(Ktx2Digest(Ktx2Sample("greys-etc1s")), 0xD4AA7603);
}

TEST(Ktx2, UastcMatchesTheReferenceExactly) {
  EXPECT_EQ(Ktx2Digest(Ktx2Sample("ramp-uastc")), 0xB6E065D3);
  // Random blocks of every mode and every pattern.
  EXPECT_EQ(Ktx2Digest(Ktx2Sample("modes-uastc")), 0x0863B429U);
}

TEST(Ktx2, TheDescriptorSaysWhichChannelsAreStored) {
  struct Case {
    std::string name;
    std::vector<char> ids;
    std::string swizzle;
  };
  for (const Case& test : std::vector<Case>{{"ramp-etc1s", {3, 4}, "ra01"},
                                            {"ramp-etc1s", {3, 15}, "rrra"},
                                            {"ramp-uastc", {0}, "rgb1"},
                                            {"ramp-uastc", {4}, "rrr1"},
                                            {"ramp-uastc", {5}, "ra01"},
                                            {"ramp-uastc", {6}, "rg01"}}) {
    const std::string file = Ktx2Sample(test.name);
    const std::string stored = Ktx2Texels(file).substr(400, 4) + std::string{0, '\xFF'};
    std::string wanted;
    for (const char source : test.swizzle) wanted += stored[std::string("rgba01").find(source)];
    EXPECT_EQ(Ktx2Texels(Ktx2WithChannels(file, test.ids)).substr(400, 4), wanted) << test.swizzle;
  }
}

TEST(Ktx2, UncompressedTexelsHaveOneToFourChannels) {
  const auto expect = [](uint32_t unorm, const std::string& level, const std::string& wanted) {
    // Each sRGB format is six after its UNORM one.
    for (const uint32_t vk_format : {unorm, unorm + 6}) {
      EXPECT_EQ(Ktx2Texels(UncompressedKtx2(vk_format, level)), wanted);
      EXPECT_EQ(Ktx2Texels(ZstandardKtx2(vk_format, level)), wanted);
    }
  };
  expect(9, "mn", "mmm\377nnn\377");
  expect(16, "mnop", std::string("mn\0\377op\0\377", 8));
  expect(23, "mnopqr", "mno\377pqr\377");
  expect(37, "mnopqrst", "mnopqrst");
}

TEST(Ktx2, AnArrayGivesItsFirstLayer) {
  for (const std::string& file : {UncompressedKtx2(9, "mnopqr"), ZstandardKtx2(9, "mnopqr")})
    EXPECT_EQ(Ktx2Texels(Ktx2With(file, kKtx2Layers, 3)), "mmm\377nnn\377");
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(ZstandardKtx2(9, "mnopqr", 27), kKtx2Layers, 3), "window"));
}

TEST(Ktx2, RefusalsNameWhatIsNotSupported) {
  const std::string uastc = Ktx2Sample("modes-uastc");
  const std::string etc1s = Ktx2Sample("ramp-etc1s");
  EXPECT_FALSE(assets::IsKtx2("\xABKTX 11\xBB\r\n\x1A\n"));
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(uastc, kKtx2VkFormat, 145), "vkFormat 145"));
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(uastc, Ktx2Word(uastc, kKtx2DescriptorOffset) + 12, 167),
                            "colour model 167"));
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(uastc, kKtx2Scheme, 3), "supercompression scheme 3"));
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(uastc, kKtx2Scheme, 1), "supercompression scheme 1"));
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(etc1s, kKtx2Scheme, 0), "supercompression scheme 0"));
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(uastc, kKtx2Depth, 2), "3D"));
  EXPECT_TRUE(Ktx2IsRefused(Ktx2WithChannels(uastc, {9}), "channels"));
  EXPECT_TRUE(Ktx2IsRefused(Ktx2WithChannels(etc1s, {0, 0}), "channels"));
  const std::string huge = Ktx2With(Ktx2With(etc1s, kKtx2Width, 1U << 31), kKtx2Height, 1U << 31);
  EXPECT_EQ(assets::Ktx2Size(huge).value(), (image::Size{1U << 31, 1U << 31}));
  EXPECT_TRUE(Ktx2IsRefused(huge, "too large"));
}

TEST(Ktx2, DamageIsNamed) {
  const std::string uastc = Ktx2Sample("modes-uastc");
  const std::string etc1s = Ktx2Sample("ramp-etc1s");
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(uastc, kKtx2Width, 0), "damaged or cut short (its header)"));
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(uastc, kKtx2Height, 41), "its largest level"));
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(uastc, kKtx2LevelLength + 4, ~0U), "its largest level"));
  // The reserved mode, then mode 2 with pattern 30.
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(uastc, uastc.size() - 16, 0x45), "a UASTC block"));
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(uastc, uastc.size() - 16, 0x1D | 30 << 20), "a UASTC block"));
  EXPECT_TRUE(Ktx2IsRefused(ZstandardKtx2(9, "m"), "its Zstandard data"));
  EXPECT_TRUE(Ktx2IsRefused(ZstandardKtx2(9, "mno"), "its Zstandard data"));
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(etc1s, kKtx2Height, 400), "an ETC1S slice"));
  const size_t global = Ktx2Word(etc1s, kKtx2GlobalOffset);
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(etc1s, global, ~0U), "its endpoint codebook"));
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(etc1s, global + 4, ~0U), "its global data"));
  EXPECT_TRUE(Ktx2IsRefused(Ktx2With(etc1s, global + 20, 2), "needs an earlier one"));
}

TEST(Ktx2, FilesThatAreCutOrChangedAreRefusedOrWhole) {
  std::mt19937 random(3);
  for (const char* name : {"ramp-etc1s", "greys-etc1s", "ramp-uastc", "modes-uastc"}) {
    const std::string file = Ktx2Sample(name);
    for (size_t length = 0; length < file.size(); ++length)
      ASSERT_TRUE(Ktx2IsRefused(file.substr(0, length), "cut short")) << name << " " << length;
    for (int round = 0; round < 300; ++round) {
      std::string changed = file;
      changed[kKtx2Depth + random() % (file.size() - kKtx2Depth)] = static_cast<char>(random());
      const absl::StatusOr<image::Bitmap> bitmap = assets::DecodeKtx2(changed);
      ASSERT_TRUE(bitmap.ok() ? bitmap->rgba.size() == 4 * assets::Ktx2Size(file)->pixels()
                              : absl::IsInvalidArgument(bitmap.status()));
    }
  }
}

}  // namespace
}  // namespace scenecast::test
