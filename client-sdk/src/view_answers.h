// What the server says of a view's picks and pointers, on its way to the threads that wait for it.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>

#include "client-sdk/src/transport.h"
#include "conversions.h"
#include "wire/status/errors.h"

namespace scenecast {

// Thread-safe.
class ViewAnswers {
 public:
  // Returns the number for a pick. AwaitPick must follow.
  uint64_t Expect() {
    const std::lock_guard lock(mutex_);
    picks_[++last_pick_];
    return last_pick_;
  }

  absl::StatusOr<Hit> AwaitPick(uint64_t number, Deadline deadline) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, deadline, [&] { return picks_[number] || !ended_.ok(); });
    return picks_.extract(number).mapped().value_or(Missing());
  }

  absl::StatusOr<Touch> AwaitTouch(Deadline deadline) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, deadline, [&] { return !touches_.empty() || !ended_.ok(); });
    if (touches_.empty()) return Missing();
    Touch touch = std::move(touches_.front());
    touches_.pop_front();
    return touch;
  }

  void Take(const v1::Picked& picked) {
    const std::lock_guard lock(mutex_);
    const auto found = picks_.find(picked.request());
    if (found == picks_.end()) return;
    found->second = picked.has_error() ? absl::StatusOr<Hit>(wire::FromError(picked.error()))
                                       : Converted<Hit>(picked.hit());
    changed_.notify_all();
  }

  void Take(const v1::Touch& touch) {
    const std::lock_guard lock(mutex_);
    if (touches_.size() == 64) touches_.pop_front();
    touches_.push_back(Converted<Touch>(touch));
    changed_.notify_all();
  }

  void FailPicks(const absl::Status& cause) {
    const std::lock_guard lock(mutex_);
    for (auto& [number, answer] : picks_) answer = answer.value_or(cause);
    changed_.notify_all();
  }

  void End(const absl::Status& cause) {
    const std::lock_guard lock(mutex_);
    ended_.Update(cause);
    changed_.notify_all();
  }

 private:
  absl::Status Missing() const {
    return ended_.ok() ? absl::DeadlineExceededError("no answer came in time") : ended_;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t last_pick_ = 0;
  std::map<uint64_t, std::optional<absl::StatusOr<Hit>>> picks_;
  std::deque<Touch> touches_;
  absl::Status ended_;
};

}  // namespace scenecast
