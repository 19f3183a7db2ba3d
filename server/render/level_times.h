// What a view's frames take at each level of detail, and so which level it needs.
#pragma once

#include <algorithm>
#include <optional>

#include "server/base/time/time_source.h"
#include "server/render/detail.h"

namespace scenecast::render {

class LevelTimes {
 public:
  void Note(int level, Seconds time);
  // Keeps only what an exact frame takes.
  void ForgetReduced() { std::fill(times_.begin() + 1, times_.end(), std::nullopt); }

  // The finest that should take no longer than `budget`. If none up to `coarsest` does, it is the
  // finest that is nearly as quick as any. 0 until an exact frame has been timed.
  int LevelFor(Seconds budget, int coarsest) const;

 private:
  Seconds Estimate(int level) const;

  std::array<std::optional<Seconds>, kDetailLevels.size()> times_;
  int last_ = -1;
};

}  // namespace scenecast::render
