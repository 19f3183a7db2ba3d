#include "server/render/level_times.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace scenecast::render {
namespace {

// What each level is taken to leave of the time of the one before, until it is measured.
constexpr double kUntriedShare = 0.7;
constexpr double kNearlyAsQuick = 1.08;

}  // namespace

void LevelTimes::Note(int level, Seconds time) {
  time = std::max(time, Seconds(1e-6));
  std::optional<Seconds>& known = times_.at(level);
  if (std::exchange(last_, level) != level || !known) {
    known = time;
    return;
  }
  // The level is the same, so it is the scene or the machine that has changed, and for all of them.
  const double change = std::sqrt(time / *known);
  for (std::optional<Seconds>& other : times_) {
    if (other) *other *= change;
  }
}

Seconds LevelTimes::Estimate(int level) const {
  int finer = level;
  while (!times_.at(finer)) --finer;
  int coarser = level;
  while (coarser <= kCoarsestLevel && !times_.at(coarser)) ++coarser;
  if (coarser == finer) return *times_.at(finer);
  const double step = coarser > kCoarsestLevel ? kUntriedShare
                                               : std::pow(*times_.at(coarser) / *times_.at(finer),
                                                          1.0 / (coarser - finer));
  return *times_.at(finer) * std::pow(step, level - finer);
}

int LevelTimes::LevelFor(Seconds budget, int coarsest) const {
  if (!times_[0]) return 0;
  Seconds least = *times_[0];
  for (int level = 1; level <= coarsest; ++level) least = std::min(least, Estimate(level));
  int level = 0;
  while (Estimate(level) > std::max(budget, least * kNearlyAsQuick)) ++level;
  return level;
}

}  // namespace scenecast::render
