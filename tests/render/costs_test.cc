// What the renderer chooses from the times that it has measured.

#include <gtest/gtest.h>

#include "server/render/level_times.h"
#include "server/render/redraw_costs.h"

namespace scenecast::render {
namespace {

TEST(LevelTimes, TakesTheFinestLevelThatMeetsTheBudget) {
  LevelTimes times;
  EXPECT_EQ(times.LevelFor(Seconds(0.016), kCoarsestLevel), 0);
  // A device that takes 100 ms for an exact frame, and 10 less at each level.
  int level = 0;
  for (int frame = 0; frame < 30; ++frame) {
    times.Note(level, Seconds(std::max(0.101 - 0.01 * level, 0.001)));
    level = times.LevelFor(Seconds(0.045), kCoarsestLevel);
  }
  EXPECT_GE(level, 6);
  EXPECT_LE(level, 7);
  EXPECT_LE(times.LevelFor(Seconds(0.001), 3), 3);
  EXPECT_EQ(times.LevelFor(Seconds(1), kCoarsestLevel), 0);
}

TEST(LevelTimes, TriesLevelsAgainOnceItForgetsThatTheyGainedNothing) {
  LevelTimes times;
  for (int level = 0; level <= kCoarsestLevel; ++level) times.Note(level, Seconds(1));
  EXPECT_EQ(times.LevelFor(Seconds(0.1), kCoarsestLevel), 0);
  times.ForgetReduced();
  EXPECT_GT(times.LevelFor(Seconds(0.1), kCoarsestLevel), 0);
}

TEST(RedrawCosts, GivesUpPartialRedrawsWhereTheyMeasureSlowerButTriesAgain) {
  const RedrawCosts::Work work{.passes = 2, .share = 0.1};
  for (const auto& [partial, wanted] : {std::pair{0.002, 32}, {0.02, 2}}) {
    RedrawCosts costs(/*gpu=*/true);
    EXPECT_FALSE(costs.PrefersPartial(work));
    costs.Note(std::nullopt, Seconds(1));
    costs.Note(std::nullopt, Seconds(0.01));
    costs.Note(work, Seconds(partial));
    int chosen = 0;
    for (int frame = 0; frame < 32; ++frame) chosen += costs.PrefersPartial(work) ? 1 : 0;
    EXPECT_EQ(chosen, wanted);
  }
}

}  // namespace
}  // namespace scenecast::render
