// Tells whether drawing only what changed is cheaper than drawing everything, from what each took.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "server/base/time/time_source.h"

namespace scenecast::render {

// For one camera of a view. A GPU may draw a whole picture in less time than it starts a pass.
class RedrawCosts {
 public:
  // What a partial redraw has: its passes, and the share of the picture that they cover.
  struct Work {
    size_t passes = 0;
    double share = 0;
  };

  // Until both are known, it guesses by the device.
  explicit RedrawCosts(bool gpu) : gpu_(gpu) {}

  bool PrefersPartial(const Work& work) {
    if (work.passes == 0) return true;
    if (!full_) return !gpu_;
    const bool cheaper =
        !each_pass_ ||
        *each_pass_ * static_cast<double>(work.passes) + *full_ * work.share < 0.9 * *full_;
    // What is never tried would never be measured again.
    return cheaper || ++refusals_ % kRetryEvery == 0;
  }

  // Nothing for a full redraw.
  void Note(const std::optional<Work>& work, Seconds time) {
    // The first has the uploads and the compiling of shaders in it.
    if (!std::exchange(warm_, true)) return;
    if (!work) return Blend(full_, time);
    if (full_ && work->passes > 0)
      Blend(each_pass_, std::max(time - *full_ * work->share, Seconds(0)) / work->passes);
  }

 private:
  static constexpr int kRetryEvery = 16;

  // Other work on the machine only ever adds time, so a low figure counts for more.
  static void Blend(std::optional<Seconds>& mean, Seconds time) {
    mean = !mean ? time : *mean + (time - *mean) * (time < *mean ? 0.5 : 0.125);
  }

  const bool gpu_;
  bool warm_ = false;
  std::optional<Seconds> full_;
  std::optional<Seconds> each_pass_;
  int refusals_ = 0;
};

}  // namespace scenecast::render
