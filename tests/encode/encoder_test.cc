#include <random>

#include <scenecast/decoder.h>

#include "client-sdk/src/decode/rgb.h"
#include "server/encode/encoder_list.h"
#include "server/encode/h264_sps.h"
#include "server/encode/stream_encoder.h"
#include "server/encode/yuv.h"
#include "tests/support/matchers.h"
#include "tests/support/programs.h"
#include "tests/support/samples.h"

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

using encode::EncoderKind;
using encode::RateMode;

constexpr EncoderKind kX264{"libx264", v1::CODEC_H264, encode::EncoderApi::kSoftware,
                            RateMode::kQuantizer};

struct Link {
  explicit Link(const encode::EncoderSettings& settings, const EncoderKind& kind = kX264)
      : codec(static_cast<Codec>(settings.codec)),
        encoder(Must(encode::EncoderList({kind}).Open(settings))) {}

  // The worst error of any channel after decoding.
  int Send(const image::Bitmap& bitmap, const encode::FrameOptions& options = {}) {
    packet = Must(encoder->Encode({bitmap}, options));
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
  EncoderKind absent = kX264;
  absent.name = "h264_absent";
  EXPECT_EQ(Must(encode::EncoderList({absent, kX264}).Open({.size = {64, 64}}))->name(), "libx264");
  EXPECT_FAILS(encode::EncoderList({absent}).Open({.size = {64, 64}}), "ENCODE_FAILED",
               "h264_absent");
  EXPECT_EQ(encode::EncoderList::Probe("auto", {}).NamesFor(v1::CODEC_H264).back(), "libx264");
}

TEST(H264, TakesNv12WithAnyStride) {
  const auto encoder = Must(encode::EncoderList({kX264}).Open({.size = {31, 16}}));
  // Pure red.
  std::vector<uint8_t> nv12(size_t{40} * 16, 63);
  for (int i = 0; i < 20 * 8; ++i) nv12.insert(nv12.end(), {102, 240});
  const encode::Packet packet = Must(encoder->Encode({{{31, 16}}, nv12}, {}));
  const Frame frame = Must(Decoder().Decode(
      {.info = {.width = 31, .height = 16, .codec = Codec::kH264}, .data = packet.data}));
  EXPECT_LE(WorstError(frame.ToImage().rgba, Flat({31, 16}, {255, 0, 0}).rgba), 3);
}

// The code that holds NVENC and VAAPI to the link, with software encoders in their place.
class FollowingABitrate : public testing::TestWithParam<int> {
 protected:
  static EncoderKind Kind() {
    constexpr auto kSoftware = encode::EncoderApi::kSoftware;
    return std::to_array<EncoderKind>(
               {{"libx264", v1::CODEC_H264, kSoftware, RateMode::kBitrate},
                {"libx264", v1::CODEC_H264, kSoftware, RateMode::kFixedBitrate},
                {"libx265", v1::CODEC_HEVC, kSoftware, RateMode::kFixedBitrate},
                {"libaom-av1", v1::CODEC_AV1, kSoftware, RateMode::kFixedBitrate}})
        .at(GetParam());
  }

  // Returns the bits a second of the later half.
  double Run(uint64_t bitrate, int frames = 40) {
    double bytes = 0;
    for (int i = 0; i < frames; ++i) {
      link.Send(GreyNoise(kSize, ++seed), {.bitrate = bitrate});
      keyframes += link.packet.keyframe ? 1 : 0;
      if (i >= frames / 2) bytes += static_cast<double>(link.packet.data.size());
    }
    return bytes * 8 * 30 * 2 / frames;
  }

  static constexpr image::Size kSize{128, 96};
  Link link{{.codec = Kind().codec, .size = kSize, .fps = 30, .bitrate = 1'200'000}, Kind()};
  uint32_t seed = 0;
  int keyframes = 0;
};

TEST_P(FollowingABitrate, GoesDownAndUpWithTheLinkButIgnoresItsJitter) {
  EXPECT_NEAR(Run(1'200'000), 1'200'000, 400'000);
  for (const uint64_t bitrate : {1'100'000, 1'400'000, 1'000'000}) Run(bitrate, 2);
  EXPECT_EQ(keyframes, 1);
  EXPECT_NEAR(Run(400'000), 400'000, 160'000);
  EXPECT_GT(Run(1'200'000), 750'000);
  EXPECT_EQ(keyframes, Kind().rate == RateMode::kBitrate ? 1 : 3);
}

TEST_P(FollowingABitrate, SharpensInTheSameSession) {
  Run(400'000, 10);
  const image::Bitmap picture = GreyNoise(kSize, 99);
  const int coarse = link.Send(picture, {.bitrate = 400'000});
  EXPECT_LE(link.Send(picture, {.sharp = true, .bitrate = 400'000}), coarse);
  EXPECT_FALSE(link.packet.keyframe);
  link.Send(GreyNoise(kSize, 100), {.bitrate = 400'000});
  EXPECT_FALSE(link.packet.keyframe);
  link.Send(picture, {.keyframe = true, .bitrate = 400'000});
  EXPECT_TRUE(link.packet.keyframe);
}

INSTANTIATE_TEST_SUITE_P(Encoders, FollowingABitrate, testing::Range(0, 4));

class SharingAnEncoder : public testing::Test {
 protected:
  struct Viewer {
    encode::StreamEncoder encoder;
    Decoder decoder;
    int keyframes = 0;
    int encoded = 0;
  };

  // Gives a new picture to those viewers in turn. Each must be able to decode what it gets.
  void Show(const std::vector<size_t>& order) {
    image::Bitmap picture = GreyNoise(kSettings.size, 1);
    std::fill_n(&picture.rgba[size_t{4} * 64 * (++pictures % 48)], 4 * 64, 255);
    encode::PacketCache cache;
    for (const size_t index : order) {
      Viewer& viewer = viewers.at(index);
      const auto result = Must(viewer.encoder.Encode({picture}, cache, kSettings, {}));
      viewer.keyframes += result.packet->keyframe ? 1 : 0;
      viewer.encoded += result.shared ? 0 : 1;
      const Frame frame =
          Must(viewer.decoder.Decode({.info = {.width = 64, .height = 48, .codec = Codec::kH264},
                                      .data = result.packet->data}));
      ASSERT_LE(WorstError(frame.ToImage().rgba, picture.rgba), 30) << index << " " << pictures;
    }
  }
  int Encoded() const { return viewers[0].encoded + viewers[1].encoded + viewers[2].encoded; }

  static constexpr encode::EncoderSettings kSettings{.size = {64, 48}};
  const encode::EncoderList encoders{{kX264}};
  std::array<Viewer, 3> viewers{{{encode::StreamEncoder(encoders)},
                                 {encode::StreamEncoder(encoders)},
                                 {encode::StreamEncoder(encoders)}}};
  size_t pictures = 0;
};

TEST_F(SharingAnEncoder, EncodesEachPictureOnceWhoeverComesFirst) {
  for (size_t i = 0; i < 12; ++i) Show({i % 3, (i + 1) % 3, (i + 2) % 3});
  EXPECT_EQ(Encoded(), 12);
  EXPECT_EQ(viewers[2].keyframes, 1);
}

TEST_F(SharingAnEncoder, ALateViewerMergesWithinAFewFrames) {
  Show({0, 1});
  for (int i = 0; i < 4; ++i) Show({0, 1, 2});
  const int before = Encoded();
  for (int i = 0; i < 10; ++i) Show({2, 0, 1});
  EXPECT_EQ(Encoded() - before, 10);
}

TEST_F(SharingAnEncoder, ASlowViewerCostsTheOthersFewKeyframes) {
  for (int i = 0; i < 300; ++i)
    Show(i % 3 == 0 ? std::vector<size_t>{0, 1, 2} : std::vector<size_t>{0, 1});
  EXPECT_LE(viewers[0].keyframes, 8);
  EXPECT_EQ(viewers[1].encoded, 0);
}

TEST_F(SharingAnEncoder, AnyViewersInAnyOrderCanDecodeAllThatTheyGet) {
  std::mt19937 random(3);
  for (int i = 0; i < 400; ++i) {
    std::vector<size_t> order = {0, 1, 2};
    std::ranges::shuffle(order, random);
    if (random() % 4 == 0) order.resize(1 + random() % 2);
    ASSERT_NO_FATAL_FAILURE(Show(order));
  }
}

// What FFmpeg reads in the headers.
std::string HeadersOf(const std::string& stream) {
  const Scratch folder;
  return Run({{"/usr/bin/ffmpeg", "-f", "h264", "-i", folder.Write("frame", stream), "-c", "copy",
               "-bsf", "trace_headers", "-f", "null", "-"}})
      .err;
}

TEST(H264, DeclaresSrgbAndNoReorderingEvenIfTheEncoderDoesNot) {
  using testing::ContainsRegex;
  Link link({.size = {32, 32}});
  link.Send(Flat({32, 32}, {200, 10, 10}));
  const std::string& whole = link.packet.data;
  EXPECT_THAT(HeadersOf(whole), ContainsRegex("transfer_characteristics +[01]+ = 13"));
  std::string unchanged = whole;
  encode::DeclareNoReordering(unchanged);
  EXPECT_EQ(unchanged, whole);

  // An SPS for 32x32 with no VUI, and one whose VUI has a colour description and HRD parameters.
  const std::string rest = whole.substr(whole.find(std::string("\0\0\0\1\x68", 5)));
  for (const std::string bits :
       {"0",
        "1 0 0 1 101 0 1 00000001 00001101 00000001 0 0 1 1 0000 0000 011 010 0 "
        "10111 10111 10111 11000 0 0 0 0"}) {
    std::string sps = "01001101 00000000 00001010 1 1 011 010 0 010 010 1 1 0 " + bits + "1";
    std::erase(sps, ' ');
    sps.resize((sps.size() + 7) / 8 * 8, '0');
    std::string stream("\0\0\0\1\x67", 5);
    for (size_t at = 0; at < sps.size(); at += 8)
      stream += static_cast<char>(std::stoi(sps.substr(at, 8), nullptr, 2));
    stream += rest;
    ASSERT_THAT(HeadersOf(stream), testing::Not(ContainsRegex("restriction_flag +1 = 1")));
    encode::DeclareNoReordering(stream);
    EXPECT_TRUE(stream.ends_with(rest));
    EXPECT_THAT(HeadersOf(stream),
                testing::AllOf(ContainsRegex("restriction_flag +1 = 1"),
                               ContainsRegex("max_num_reorder_frames +1 = 0"),
                               ContainsRegex("max_dec_frame_buffering +010 = 1")));
  }
}

TEST(H264, AnyBytesAreRewrittenOnceAtMost) {
  std::mt19937 random(5);
  int changed = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string once("\0\0\1\x67", 4);
    for (size_t left = random() % 40; left > 0; --left)
      once += static_cast<char>(random() % 5 == 0 ? 0 : random());
    const std::string given = once;
    encode::DeclareNoReordering(once);
    changed += once == given ? 0 : 1;
    std::string twice = once;
    encode::DeclareNoReordering(twice);
    ASSERT_EQ(twice, once) << i;
  }
  EXPECT_GT(changed, 1000);
}

}  // namespace
}  // namespace scenecast::test
