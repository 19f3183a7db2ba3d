// Decides whose job the renderer does next. It has no thread and no clock of its own.
//
// The job whose share has had the least time goes first. A frame cannot be interrupted, though, and
// a light view has nothing waiting just after its own frame, so that alone would give it one frame
// for each of a heavy view's. So while a much lighter one is busy, a heavy one rests between its
// frames for as long as each takes.
#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <optional>

#include "server/limits/time_source.h"

namespace scenecast::stream {

// A frame that is shorter than this holds nobody up.
inline constexpr Seconds kShortFrame{0.03};

// One view's use of the renderer. Only the queue writes it.
struct Share {
  Seconds used{};
  Seconds last_frame{};
  Instant last_end;
};

template <typename Job>
class FairQueue {
 public:
  struct Turn {
    std::shared_ptr<Share> share;
    Job job;
  };

  bool empty() const { return waiting_.empty(); }

  void Push(std::shared_ptr<Share> share, Job job) {
    // Time that it did not ask for is not saved up.
    share->used = std::max(share->used, latest_);
    waiting_.push_back({std::move(share), std::move(job)});
  }

  // If nothing may start yet, it lowers `again` to when something may.
  std::optional<Turn> Pop(Instant now, Instant& again) {
    recent_.remove_if([&](const auto& share) { return share->last_end + kBusyFor <= now; });
    waiting_.sort([](const Turn& a, const Turn& b) { return a.share->used < b.share->used; });
    for (auto next = waiting_.begin(); next != waiting_.end(); ++next) {
      if (const Instant rested = RestedAt(*next->share); rested > now) {
        again = std::min(again, rested);
        continue;
      }
      Turn turn = std::move(*next);
      waiting_.erase(next);
      latest_ = std::max(latest_, turn.share->used);
      return turn;
    }
    return std::nullopt;
  }

  // `frame` is how long the job's picture took, though another view may have drawn it. It is 0 if
  // there was none.
  void Done(const std::shared_ptr<Share>& share, Instant start, Instant end, Seconds frame) {
    share->used += (end - start) * (frame == Seconds(0) ? kPriceOfUploads : 1);
    if (frame == Seconds(0)) return;
    share->last_frame = frame;
    share->last_end = end;
    recent_.remove(share);
    recent_.push_back(share);
  }

 private:
  // A share counts as busy for this long after a frame.
  static constexpr auto kBusyFor = std::chrono::milliseconds(120);
  // Time that gives no picture counts this many times, so that uploads hardly slow those who draw.
  static constexpr int kPriceOfUploads = 4;

  Instant RestedAt(const Share& share) const {
    Instant busy_until;
    for (const auto& other : recent_) {
      if (share.last_frame > kShortFrame && 3 * other->last_frame < share.last_frame)
        busy_until = std::max(busy_until, other->last_end + kBusyFor);
    }
    return std::min(busy_until, After(share.last_end, share.last_frame.count()));
  }

  std::list<Turn> waiting_;
  std::list<std::shared_ptr<Share>> recent_;
  Seconds latest_{};
};

}  // namespace scenecast::stream
