// The fuzzers' checks, on seeded inputs.

#include "tests/fuzz/exercise.h"

#include <random>

#include <gtest/gtest.h>

#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

TEST(RandomCommits, WatchesUndoAndTheStoredFormAgreeWithTheScene) {
  int accepted = 0;
  for (uint32_t seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::string bytes(2000, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    const fuzz::Outcome outcome = fuzz::ExerciseCommits(bytes, /*draw=*/seed % 10 == 0);
    ASSERT_EQ(outcome.problem, "") << "seed " << seed;
    accepted += outcome.accepted;
  }
  EXPECT_GT(accepted, 2000) << "too few were valid to show much";
}

TEST(RandomCommits, TheExampleScenesPassTheSceneFileChecks) {
  for (const char* name : {"fog", "ground-shadow", "meshes", "sparks"}) {
    const fuzz::Outcome outcome = fuzz::ExerciseSceneFile(
        ReadSource(std::string("client-sdk/examples/scenes/") + name + ".json"));
    EXPECT_EQ(outcome.problem, "") << name;
    EXPECT_GT(outcome.accepted, 0) << name;
  }
}

TEST(RandomCommits, ADamagedLiveStateIsRefusedOrRuns) {
  std::mt19937 random(3);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string bytes(round == 0 ? 0 : 6, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    const fuzz::Outcome outcome = fuzz::ExerciseLiveState(bytes, /*draw=*/round % 30 == 0);
    ASSERT_EQ(outcome.problem, "") << "round " << round;
    refused += outcome.accepted == 0 ? 1 : 0;
  }
  EXPECT_GT(refused, 20);
  EXPECT_LT(refused, 280);
}

TEST(RandomWebRequests, NoOtherSiteGetsASocket) {
  std::mt19937 random(7);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text =
        "/rpc?scene=a&replica=1\n[::1]:8421\nhttp://[::1]:8421\nlink.a.b.99999999999.0";
    for (int changes = 0; changes < 2; ++changes)
      text[random() % text.size()] = "/?&=[]:.;a1\n"[random() % 12];
    const fuzz::Outcome outcome = fuzz::ExerciseWebRequest(text);
    ASSERT_EQ(outcome.problem, "") << text;
    accepted += outcome.accepted;
  }
  EXPECT_GT(accepted, 500) << "too few were valid to show much";
}

TEST(RandomAssets, DamagedModelsAreRefusedOrSound) {
  std::mt19937 random(5);
  int accepted = 0;
  for (const std::string& seed : {RiggedGltf().Glb(), ReadSource("tests/fuzz/assets/house.obj")}) {
    for (int round = 0; round < 500; ++round) {
      std::string file = seed;
      for (int changes = 0; changes < 3; ++changes) {
        const size_t digit = file.find_first_of("0123456789", random() % file.size());
        if (digit != std::string::npos) file[digit] = "0123456789-"[random() % 11];
      }
      const fuzz::Outcome outcome = fuzz::ExerciseAsset(file);
      ASSERT_EQ(outcome.problem, "") << round;
      accepted += outcome.accepted;
    }
  }
  EXPECT_GT(accepted, 200) << "too few were valid to show much";
}

}  // namespace

}  // namespace scenecast::test
