#include "server/encode/encoder.h"

#include <random>

#include <scenecast/decoder.h>

#include "client-sdk/src/decode/rgb.h"
#include "server/encode/yuv.h"
#include "tests/support/matchers.h"

namespace scenecast::test {
namespace {

image::Bitmap Flat(image::Size size, const glm::u8vec3& color) {
  image::Bitmap bitmap{size};
  for (size_t i = 0; i < size.pixels(); ++i)
    bitmap.rgba.insert(bitmap.rgba.end(), {color.r, color.g, color.b, 255});
  return bitmap;
}

image::Bitmap GreyNoise(image::Size size, uint32_t seed) {
  std::mt19937 random(seed);
  image::Bitmap bitmap = Flat(size, {});
  for (size_t i = 0; i < size.pixels(); ++i)
    std::fill_n(&bitmap.rgba[4 * i], 3, 64 + random() % 128);
  return bitmap;
}

int WorstError(const std::vector<uint8_t>& a, const std::vector<uint8_t>& b) {
  int worst = a.size() == b.size() ? 0 : 255;
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i)
    worst = std::max(worst, std::abs(a[i] - b[i]));
  return worst;
}

struct Link {
  explicit Link(const encode::EncoderSettings& settings)
      : codec(static_cast<Codec>(settings.codec)),
        encoder(Must(encode::OpenEncoder(settings, {"libx264"}))) {}

  // The worst error of any channel after decoding.
  int Send(const image::Bitmap& bitmap, const encode::FrameOptions& options = {}) {
    packet = Must(encoder->Encode(bitmap, options));
    const FrameInfo info{.width = bitmap.size.width, .height = bitmap.size.height, .codec = codec};
    return WorstError(Must(decoder.Decode({.info = info, .data = packet.data})).ToImage().rgba,
                      bitmap.rgba);
  }

  Codec codec;
  std::unique_ptr<encode::Encoder> encoder;
  Decoder decoder;
  encode::Packet packet;
};

TEST(Yuv, IsBt709InLimitedRangeBothWays) {
  encode::YuvConverter converter;
  for (int i = 0; i < 18 * 18 * 18; ++i) {
    const glm::ivec3 color = glm::ivec3(i % 18, i / 18 % 18, i / 324) * 15;
    const image::Bitmap bitmap = Flat({2, 2}, color);
    std::array<uint8_t, 6> yuv{};
    converter.Convert(bitmap, {{&yuv[0], &yuv[4], &yuv[5]}, {2, 1, 1}});
    const double luma = 0.2126 * color.r + 0.7152 * color.g + 0.0722 * color.b;
    ASSERT_NEAR(yuv[3], 16 + luma * 219 / 255, 0.51);
    ASSERT_NEAR(yuv[4], 128 + (color.b - luma) / 1.8556 * 224 / 255, 0.51);
    ASSERT_NEAR(yuv[5], 128 + (color.r - luma) / 1.5748 * 224 / 255, 0.51);
    ASSERT_LE(WorstError(ImageOf({{&yuv[0], &yuv[4], &yuv[5]}, {2, 1, 1}}, 2, 2).rgba, bitmap.rgba),
              2)
        << i;
  }
}

TEST(H264, FlatColoursStayWithinFourLevelsAsTheyChange) {
  std::mt19937 random(4);
  Link link({.size = {64, 48}});
  glm::ivec3 color(0);
  for (int i = 0; i < 600; ++i) {
    // Small changes are the hard case, since the encoder may skip them.
    for (int c = 0; c < 3; ++c)
      color[c] += static_cast<int>(i % 20 == 0 ? random() % 512 - 256 : random() % 5 - 2);
    color = glm::clamp(color, 0, 255);
    ASSERT_LE(link.Send(Flat({64, 48}, color), {.keyframe = i % 7 == 0}), 4) << i;
  }
}

TEST(Encoders, KeepAnySizeToItsLastRowAndColumn) {
  for (const v1::Codec codec : {v1::CODEC_H264, v1::CODEC_JPEG, v1::CODEC_PNG, v1::CODEC_RAW}) {
    for (const image::Size size : {image::Size{1, 1}, {2, 3}, {33, 17}, {127, 2}}) {
      Link link({.codec = codec, .size = size});
      EXPECT_LE(link.Send(GreyNoise(size, 1), {.sharp = true}), encode::IsLossy(codec) ? 14 : 0)
          << codec << " " << size.width;
    }
  }
}

TEST(H264, SharpeningRefinesWithoutAKeyframe) {
  Link link({.size = {96, 64}});
  const image::Bitmap picture = GreyNoise({96, 64}, 1);
  const int coarse = link.Send(picture);
  EXPECT_TRUE(link.packet.keyframe);
  EXPECT_LT(link.Send(picture, {.sharp = true}), coarse * 2 / 3);
  EXPECT_FALSE(link.packet.keyframe);
  link.Send(picture, {.keyframe = true});
  EXPECT_TRUE(link.packet.keyframe);
}

TEST(Encoders, CoarseningShrinksFrames) {
  for (const v1::Codec codec : {v1::CODEC_H264, v1::CODEC_JPEG}) {
    Link link({.codec = codec, .size = {96, 64}});
    link.Send(GreyNoise({96, 64}, 1));
    const size_t fine = link.packet.data.size();
    link.Send(GreyNoise({96, 64}, 2), {.coarsening = encode::kMaxCoarsening});
    EXPECT_LT(link.packet.data.size(), fine / 3);
  }
}

TEST(H264, StaysWithinTheClientsProfile) {
  for (const auto& [profile, most] : {std::pair{v1::H264_PROFILE_BASELINE, 66},
                                      {v1::H264_PROFILE_MAIN, 77},
                                      {v1::H264_PROFILE_HIGH, 100}}) {
    Link link({.size = {32, 32}, .profile = profile});
    link.Send(Flat({32, 32}, {}));
    // The sequence parameter set comes first, and starts with the profile's number.
    ASSERT_EQ(link.packet.data.substr(0, 5), std::string("\0\0\0\1\x67", 5));
    EXPECT_LE(link.packet.data[5], most);
  }
}

TEST(H264, FallsBackPastEncodersThatDoNotOpen) {
  EXPECT_EQ(Must(encode::OpenEncoder({.size = {64, 64}}, {"h264_absent", "libx264"}))->name(),
            "libx264");
  EXPECT_FAILS(encode::OpenEncoder({.size = {64, 64}}, {"h264_absent"}), "ENCODE_FAILED",
               "h264_absent");
  EXPECT_EQ(encode::ProbeH264Encoders("auto").back(), "libx264");
}

}  // namespace
}  // namespace scenecast::test
