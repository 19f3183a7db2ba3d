#include "server/assets/lighting/ies.h"

#include <random>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <glm/trigonometric.hpp>
#include <glm/vec2.hpp>

#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

// `table` has the two lists of angles, and then the candela values.
std::string IesFileOf(int type, int verticals, int horizontals, const std::string& table) {
  return fmt::format(
      "IESNA:LM-63-2002\n[TEST] A test\nTILT=NONE\n1 -1 1 {} {} {} 2 0 0 0\n1 1 10\n{}\n",
      verticals, horizontals, type, table);
}

// At type C's angles, in degrees.
double CandelasOf(const std::string& file, double off_axis, double around) {
  const glm::dvec2 angles = glm::radians(glm::dvec2(off_axis, around));
  return Must(assets::ReadIes(file))
      .CandelasToward({std::sin(angles.x) * std::cos(angles.y),
                       std::sin(angles.x) * std::sin(angles.y), -std::cos(angles.x)});
}

TEST(Ies, ValuesAreLinearBetweenAnglesAndZeroBeyondThem) {
  const std::string file = IesFileOf(1, 3, 1, "0 20 90\n0\n100 60 25");
  EXPECT_NEAR(CandelasOf(file, 0, 0), 100, 1e-6);
  EXPECT_NEAR(CandelasOf(file, 5, 123), 90, 1e-6);
  EXPECT_NEAR(CandelasOf(file, 90, 300), 25, 1e-6);
  EXPECT_EQ(CandelasOf(file, 91, 0), 0);
  EXPECT_EQ(CandelasOf(IesFileOf(1, 2, 1, "90 180\n0\n5 5"), 80, 0), 0);
}

TEST(Ies, PlanesAreMirroredAsTheirRangeImplies) {
  const auto around = [](const char* planes, double angle) {
    return CandelasOf(IesFileOf(1, 2, 3, fmt::format("0 90\n{}\n10 10 20 20 40 40", planes)), 45,
                      angle);
  };
  for (const double angle : {45, 135, 225, 315}) EXPECT_NEAR(around("0 45 90", angle), 20, 1e-6);
  EXPECT_NEAR(around("0 45 90", 180), 10, 1e-6);
  EXPECT_NEAR(around("0 90 180", 225), 30, 1e-6);
  EXPECT_NEAR(around("90 180 270", 0), 20, 1e-6);
  EXPECT_NEAR(around("90 180 270", 45), 15, 1e-6);
  EXPECT_NEAR(around("0 180 360", 270), 30, 1e-6);
  EXPECT_NEAR(around("0 120 240", 300), 25, 1e-6);
}

TEST(Ies, FloodlightsAndHeadlampsHaveTheirOwnAngles) {
  // Each value is 100, plus the vertical angle, plus twice the horizontal one.
  const std::string table = "-90 90\n0 90\n10 190 190 370";
  const glm::dvec2 sine = glm::sin(glm::radians(glm::dvec2(40, -30)));
  const glm::dvec2 cosine = glm::cos(glm::radians(glm::dvec2(40, -30)));
  for (const double side : {-1, 1}) {
    EXPECT_NEAR(Must(assets::ReadIes(IesFileOf(2, 2, 2, table)))
                    .CandelasToward({side * sine.x, cosine.x * sine.y, -cosine.x * cosine.y}),
                150, 1e-6);
    EXPECT_NEAR(Must(assets::ReadIes(IesFileOf(3, 2, 2, table)))
                    .CandelasToward({side * cosine.y * sine.x, sine.y, -cosine.x * cosine.y}),
                150, 1e-6);
  }
}

TEST(Ies, TheFactorsOfItsEditionApply) {
  const std::string rest =
      "TILT=INCLUDE\n1\n2\n0 90\n1 0.5\n1 900 2 2 1 1 2 0 0 0\n0.5 1.1 10\n0 90\n0\n100 100";
  EXPECT_NEAR(CandelasOf("An old lamp\n" + rest, 0, 0), 110, 1e-3);
  EXPECT_NEAR(CandelasOf("IES:LM-63-2019\n" + rest, 0, 0), 100, 1e-3);
}

TEST(Ies, AFileAsProgramsSaveItReadsTheSame) {
  const std::string clean = IesFileOf(1, 3, 1, "0 20 90\n0\n100 60 25");
  std::string wide = "\xff\xfe";
  for (const char c : clean) wide += {c, '\0'};
  for (const std::string& file :
       {"\xef\xbb\xbf" + absl::StrReplaceAll(clean, {{"\n", "\r\n"}}),
        absl::StrReplaceAll(clean, {{"\n", "\r"}}), wide, clean + "END\n\x1a",
        absl::StrReplaceAll(
            clean, {{"A test", "30\xb0 TILT=5"}, {"TILT=", " tilt = "}, {"100 60", "1e2,\t60."}})})
    EXPECT_THAT(Must(assets::ReadIes(file)).candelas, testing::ElementsAre(100, 60, 25));
}

TEST(Ies, ADamagedFileIsRefusedWithItsLine) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "line 1: the file ends with no TILT="},
      {"IESNA91\n[TEST]\n", "line 2: the file ends with no TILT="},
      {IesFileOf(1, 3, 1, "0 20 90\n0\n100 60"),
       "line 8: the file ends where it should have one of the 3 candela"},
      {IesFileOf(1, 3, 1, "0 20 90\n0\n100 6O 25"), R"(line 8: "6O" is not a number)"},
      {IesFileOf(1, 3, 1, "0 20 90\n0\n100 nan 25"), R"(line 8: "nan" is not a number)"},
      {IesFileOf(1, 3, 1, "0 20 90\n0\n1 2 3\n4"),
       "line 9: there are more candela values than the 3"},
      {IesFileOf(1, 3, 1, "0 90 20\n0\n1 2 3"), "line 6: a vertical angle is 20; it must be above"},
      {IesFileOf(1, 1, 1, "0\n400\n1"), "line 7: a horizontal angle is 400"},
      {IesFileOf(1, 1, 1, "0\n0\n1e30"), "line 8: 1e+30 times"},
      {IesFileOf(4, 1, 1, "0\n0\n1"), "line 4: the photometric type is 4"},
      {IesFileOf(1, 2'000'000'000, 1, ""), "line 4: the number of vertical angles is"}};
  for (const auto& [file, error] : cases) EXPECT_FAILS(assets::ReadIes(file), "", error);
}

TEST(Ies, MutatedFilesAreRefusedOrGiveValuesWithinTheirOwn) {
  std::mt19937 random(1);
  const std::string seed = ReadSource("tests/fuzz/assets/tilted.ies");
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string file = seed;
    for (int change = 0; change <= round % 3; ++change)
      file.replace(random() % file.size(), random() % 2, 1, "0123456789-.e \n="[random() % 16]);
    const absl::StatusOr<assets::Photometry> read = assets::ReadIes(file);
    if (!read.ok()) {
      ASSERT_THAT(std::string(read.status().message()), testing::StartsWith("line ")) << file;
      continue;
    }
    ++accepted;
    const auto off_axis = static_cast<double>(random() % 181);
    const double candelas = CandelasOf(file, off_axis, static_cast<double>(random() % 360));
    ASSERT_TRUE(candelas >= 0 && candelas <= std::ranges::max(read->candelas)) << file;
  }
  EXPECT_GT(accepted, 500);
}

}  // namespace
}  // namespace scenecast::test
